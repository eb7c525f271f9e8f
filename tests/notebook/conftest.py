import pytest

from client import Kernel


@pytest.fixture(scope="module")
def kernel():
    with Kernel() as kernel:
        yield kernel
