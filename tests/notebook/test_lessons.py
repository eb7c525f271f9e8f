"""Every lesson runs from top to bottom, and its results are what its prose says."""

import re

import nbformat
import pytest

from client import ROOT, Kernel

LESSONS = sorted((ROOT / "lessons").glob("*.ipynb"))


def run_lesson(name):
    """Everything that the lesson prints or gives as a result, and its errors."""
    transcript = []
    with Kernel() as kernel:
        for source in nbformat.read(ROOT / "lessons" / name, 4).cells:
            if source.cell_type == "code":
                cell = kernel.attempt(source.source)
                must_fail = "raises-exception" in source.metadata.get("tags", [])
                assert cell.reply["status"] == ("error" if must_fail else "ok"), cell.report
                transcript += [cell.printed, cell.result, cell.report]
    return "\n".join(transcript)


def test_the_tour_reaches_86_percent():
    transcript = run_lesson("01-tour.ipynb")
    assert float(re.search(r"test accuracy (\S+)", transcript)[1]) >= 0.86
    assert "fix: using `a` by value moves it" in transcript
    assert "[ 2.0, -4.0,  6.0]" in transcript


def test_the_strides_lesson_has_pytorchs_views_and_copies():
    transcript = run_lesson("02-strides-and-views.ipynb")
    verdicts = re.findall(r"^(view|copy)  ", transcript, re.MULTILINE)
    assert verdicts == ["view", "view", "copy", "view", "view"]
    assert "view([12]) needs a copy" in transcript


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_is_a_clean_notebook_whose_pointers_lead_somewhere(path):
    lesson = nbformat.read(path, 4)
    nbformat.validate(lesson)
    assert lesson.metadata.kernelspec.name == "stridewise"
    assert not any(cell.get("outputs") for cell in lesson.cells)
    prose = "\n".join(cell.source for cell in lesson.cells)
    files = re.findall(r"`([\w/]+\.rs)`", prose)
    assert files and all((ROOT / file).is_file() for file in files)
    assert all((path.parent / link).is_file() for link in re.findall(r"\((\S+\.ipynb)\)", prose))
