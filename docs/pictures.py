"""This script makes the README's screenshots and its animation. `make pictures` runs it, with Chromium."""

import io
import os
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from benchmarks.server import serving

HERE = Path(__file__).parent
ANIMATED, WIDTH, MILLISECONDS = "tour?slide=5", 960, 1100


def visit(page: Page, address: str, last: str) -> None:
    page.goto(address)
    page.wait_for_selector(last)
    page.wait_for_timeout(3000)


def animation(page: Page) -> list[Image.Image]:
    """Take a frame at each position of the slider."""
    slider, frames = page.get_by_role("slider"), []
    for position in range(int(slider.get_attribute("max") or 0) + 1):
        slider.fill(str(position))
        slider.blur()
        page.wait_for_timeout(1500)
        frames.append(Image.open(io.BytesIO(page.screenshot())).convert("RGB"))
        frames[-1].thumbnail((WIDTH, WIDTH), Image.Resampling.LANCZOS)
    return frames


def main() -> None:
    with tempfile.TemporaryDirectory() as os.environ["LEAKLAB_HOME"], serving() as server, sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        visit(page, server.address, ".ll-outcomes")
        page.screenshot(path=HERE / "overview.png")
        visit(page, f"{server.address}/{ANIMATED}", ".ll-explorer[data-ready]")
        first, *others = animation(page)
        first.save(HERE / "tour.gif", save_all=True, append_images=others, duration=MILLISECONDS, loop=0)
        page.emulate_media(color_scheme="dark")
        visit(page, f"{server.address}/unlearning", ".ll-explorer[data-ready]")
        page.screenshot(path=HERE / "unlearning.png")


if __name__ == "__main__":
    main()
