"""The pages in Chromium. Set SCREENSHOTS to a folder to keep a picture of each."""

import os
import shutil
from pathlib import Path

import pytest
from extras import needed, needed_program
from loopback import Served, until

from herdmark.formats.settings_file import load_settings

WIDTHS = {"desktop": (1280, 900), "phone": (375, 750)}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def served(whole_barn, tmp_path_factory):
    barn = shutil.copytree(whole_barn, tmp_path_factory.mktemp("pages") / "barn")
    (barn / "barn.toml").write_text('[cameras.yard]\nsource = "unplugged"\n')
    with Served(barn) as running:
        until(lambda: running.state("yard") == "down" and running.get("/api/alerts"))
        yield running


@pytest.fixture(scope="module")
def browser():
    with needed("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=needed_program("chromium"), args=QUIET)


@pytest.fixture
def page(browser, served):
    """It fails the test on any error in the console, or any request to another place."""
    context, problems = browser.new_context(base_url=served.url), []
    page = context.new_page()
    page.on("pageerror", problems.append)
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("request", lambda r: r.url.startswith((served.url, "data:")) or problems.append(r.url))
    yield page
    context.close()
    assert not problems


def track_page(served):
    pig = next(p for p in served.get("/api/cameras/pen1")["scene"]["pigs"] if p["animal"] == "27")
    return f"/review?kind=tracks&key={pig['piece']}"


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def click(page, text):
    with page.expect_navigation():
        page.get_by_role("button", name=text, exact=True).first.click()


@pytest.mark.parametrize("width", WIDTHS)
def test_every_page_fits_and_loads_its_pictures(page, served, width):
    page.set_viewport_size(dict(zip(("width", "height"), WIDTHS[width], strict=True)))
    for kind in ("visits", "tracks"):
        served.post(f"/api/audit/{kind}/draw")
    visit = next(v["key"] for v in served.get("/api/visits") if v["animal"])
    for name, (address, text) in {
        "today": ("/", "Camera yard is down"),
        "animals": ("/animals", "Strangers"),
        "sow": ("/animal?name=401", "Latest visits"),
        "pig": ("/animal?name=27", "Tags read on her"),
        "cameras": ("/cameras", "No picture yet"),
        "camera": ("/camera?name=pen1", "Mask and zones"),
        "review": ("/review", "The stranger"),
        "track": (track_page(served), "Confirm 27"),
        "visit": (f"/review?kind=visits&key={visit}", "on another visit"),
        "audit": ("/audit?kind=visits", "Who is this?"),
        "audit-track": ("/audit?kind=tracks", "Who is this?"),
        "roster": ("/roster", "at most 20 MB"),
        "exports": ("/exports", "Download"),
        "login": ("/login", "Open"),
    }.items():
        page.goto(address)
        assert text in page.inner_text("main"), address
        assert page.evaluate("document.documentElement.scrollWidth") <= WIDTHS[width][0], address
        assert page.evaluate("[...document.images].every(i => !i.complete || i.naturalWidth)")
        if folder := os.environ.get("SCREENSHOTS"):
            page.wait_for_load_state("networkidle")
            page.screenshot(path=Path(folder, f"{width}-{name}.png"), full_page=True)


@pytest.mark.parametrize(
    ("key", "done"),
    [("c", "confirmed as 27"), ("n", "left unnamed"), ("s", "split"), ("w", "swapped")],
)
def test_one_key_acts_on_a_track_and_one_undoes_it(page, served, key, done):
    page.goto(track_page(served))
    page.keyboard.press("ArrowRight")
    assert "8 of 12" in page.inner_text("#subject")
    press(page, key)
    assert done in served.get("/api/acts")[0]["text"]
    press(page, "z")
    assert served.get("/api/acts") == []


def test_a_stranger_is_named_by_typing(page, served):
    page.goto("/review")
    page.keyboard.press("r")
    page.keyboard.type("<b>Berta</b>")
    press(page, "Enter")
    assert "named <b>Berta</b>" in page.inner_text("main")
    until(lambda: not served.get("/api/strangers"))
    press(page, "z")
    until(lambda: served.get("/api/strangers"))


def test_a_zone_is_drawn_on_the_picture(page, served):
    page.goto("/camera?name=pen1")
    page.fill("#zone-name", "trough")
    page.click("#draw-zone")
    area = page.locator(".scene image").bounding_box()
    for x, y in ((0.25, 0.25), (0.5, 0.25), (0.5, 0.75)):
        page.mouse.click(area["x"] + x * area["width"], area["y"] + y * area["height"])
    click(page, "Save")
    corners = load_settings(served.barn / "barn.toml").camera("pen1").zones["trough"]
    assert sum(corners, ()) == pytest.approx((240, 135, 480, 135, 480, 405), abs=3)
    click(page, "Remove")
    assert not load_settings(served.barn / "barn.toml").camera("pen1").zones


def test_an_audit_is_answered_and_the_next_one_comes(page, served):
    served.post("/api/audit/visits/draw")
    page.goto("/audit?kind=visits")
    page.fill("#question input", "nobody")
    press(page, "Enter")
    assert all(text in page.inner_text("main") for text in ("0 of 1", "you said nobody", "Who is"))


def test_the_roster_is_uploaded_and_edited_and_a_table_downloaded(page, served, tmp_path):
    page.goto("/roster")
    (file := tmp_path / "herd.csv").write_text("Ear tag;Animal\n007;Berta\n")
    with page.expect_navigation():
        page.locator("[data-upload]").first.set_input_files(file)
    page.click("#add-row")
    page.keyboard.type("27")
    click(page, "Save")
    rows = [(row["tag"], row["animal"]) for row in served.get("/api/roster")]
    assert rows == [("007", "Berta"), ("27", None)]
    page.goto("/exports")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").first.click()
    assert Path(download.value.path()).read_text().startswith("start,end,station")
