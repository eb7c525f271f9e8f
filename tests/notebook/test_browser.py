"""A notebook's figures in a real browser: in JupyterLab, in a saved page, and as links."""

import re
from urllib.error import HTTPError
from urllib.parse import unquote, urlsplit
from urllib.request import urlopen

import pytest
from playwright.sync_api import expect

from client import command
from pages import on_page, places_in
from servers import serving

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    course = tmp_path_factory.mktemp("my course é")
    with serving([command(), "lab", "--course", course]) as address:
        yield address


def places_of(value, figure):
    """Where the still picture writes `value`, from top to bottom: the grid, then the storage."""
    source = figure.locator("img").get_attribute("src")
    return places_in(unquote(source.split(",", 1)[1]), value)


def test_hovering_in_the_strides_lesson_shows_the_offset(lab, page):
    page.goto(lab.replace("01-tour", "03-strides-and-views"))
    expect(page.get_by_text("Stridewise | Idle")).to_be_visible()
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator('[data-command="runmenu:run-all"]').click()
    expect(page.locator(".jp-InputPrompt", has_text="[12]:")).to_be_visible(timeout=240_000)

    # x holds 10, 11, 12 and so on, so the value 16 is at offset 6.
    for cell, readout in [
        ("x.show();", "[1, 2]: offset = start + Σ index·stride = 0 + 1·4 + 2·1 = 6"),
        ("transpose(0, 1).show", "[2, 1]: offset = start + Σ index·stride = 0 + 2·1 + 1·4 = 6"),
    ]:
        figure = scroll_to(page, cell).locator(".stridewise-figure")
        figure.scroll_into_view_if_needed()
        frame = figure.frame_locator("iframe")
        expect(figure.locator("img")).to_be_hidden()
        (in_grid, in_storage), (elsewhere, _) = places_of("16", figure), places_of("11", figure)
        for place in (in_grid, in_storage):
            frame.locator("canvas").hover(position=elsewhere)
            expect(frame.locator("#readout")).to_have_text(re.compile("= 1$"))
            frame.locator("canvas").hover(position=place)
            expect(frame.locator("#readout")).to_have_text(readout)


def test_a_layouts_figure_answers_the_pointer(kernel, page):
    html = kernel.run('Layout::parse("f32[3,5]{1,0:T(2,2)}")').figures[0]["text/html"]
    page.set_content(html)
    (place,) = places_of("17", page)
    with serving([command(), "viz"]) as address:
        page.goto(address + "#" + re.search('data-link="(.*?)"', html)[1])
        expect(page.locator("#readout")).to_have_text(re.compile(r"^\[2, 4\].* = 20$"))
        page.mouse.move(*on_page(page, place))
        expect(page.locator("#readout")).to_have_text(re.compile(r"^\[2, 3\].* = 17$"))


def scroll_to(page, code):
    """JupyterLab draws only the cells that are near the screen."""
    cell = page.locator(".jp-CodeCell", has_text=code)
    page.locator(".jp-WindowedPanel-outer").evaluate("panel => panel.scrollTop = 0")
    while not cell.is_visible():
        page.locator(".jp-WindowedPanel-outer").evaluate("panel => panel.scrollTop += 300")
        page.wait_for_timeout(300)
    return cell


def test_lab_opens_lesson_one(lab, page):
    page.goto(lab)
    expect(page.get_by_role("heading", name="A first tour")).to_be_visible()


def test_lab_keeps_jupyters_token(lab):
    address = urlsplit(lab)
    contents = f"http://{address.netloc}/api/contents"
    assert "01-tour.ipynb" in urlopen(f"{contents}?{address.query}").read().decode()
    with pytest.raises(HTTPError, match="403"):
        urlopen(contents)


def test_a_saved_page_still_has_the_picture(kernel, page):
    page.set_content(kernel.run("Tensor::arange(6).view([2, 3]).show();").figures[0]["text/html"])
    expect(page.get_by_role("img", name="shape [2, 3], strides [3, 1]")).to_be_visible()
    assert page.locator("img").evaluate("picture => picture.naturalWidth") == 720
    assert page.locator("iframe").count() == 0


def test_viz_plays_its_example_and_opens_a_link_from_a_notebook(kernel, page):
    html = kernel.run("Tensor::zeros([2, 3, 4, 2]).slice(1..).show();").figures[0]["text/html"]
    with serving([command(), "viz"]) as address:
        page.goto(address)
        expect(page.locator("#readout")).to_have_text(re.compile(r"^\[11\].* = 11$"))
        page.goto(address + "#" + re.search('data-link="(.*?)"', html)[1])
        expect(page.locator("#readout")).to_have_text(re.compile(r"^\[0, 2, 3, 1\].* = 47$"))
        with pytest.raises(HTTPError, match="404"):
            urlopen(f"{address}kernel.json")
