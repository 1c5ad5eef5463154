"""This benchmark times a slider's move in Chromium, from the key press to the painted frame that shows all of it.

It needs the `dev` extra and Chromium.
"""

import shutil
import statistics

from playwright.sync_api import Page, sync_playwright

from core.studies import STUDIES

from .server import reference_command, serving

PRESSES = 20
# The clock stops at the first paint after the last change to the watched element, once that has been quiet for a while.
ARM = """(selector) => { window.lap = new Promise((resolve) => {
  let pressed, painted, quiet;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), { capture: true, once: true });
  const observer = new MutationObserver(() => requestAnimationFrame(() => setTimeout(() => {
    painted = performance.now();
    clearTimeout(quiet);
    quiet = setTimeout(() => { observer.disconnect(); resolve(painted - pressed); }, 700);
  })));
  const changes = { subtree: true, childList: true, attributes: true, characterData: true };
  observer.observe(document.querySelector(selector), changes);
}); }"""


def time_moves(page: Page, address: str, watched: str) -> list[float]:
    """Move through every position and back, and return the milliseconds of each move."""
    page.goto(address)
    page.wait_for_selector(f"{watched} .scatterlayer .trace", state="attached")
    page.wait_for_timeout(3000)
    slider, key, laps = page.get_by_role("slider").first, "ArrowRight", []
    for _ in range(PRESSES):
        value, least, most = slider.evaluate("slider => [slider.value, slider.min, slider.max].map(Number)")
        key = {most: "ArrowLeft", least: "ArrowRight"}.get(value, key)
        slider.focus()
        page.evaluate(ARM, watched)
        page.keyboard.press(key)
        laps.append(page.evaluate("window.lap"))
    return laps


def main() -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        with serving(reference_command(), port_option="--server.port") as server:
            laps = {"Reference": time_moves(page, server.address, ".st-key-chart")}
        with serving() as server:
            for study in STUDIES.values():
                laps[study.title] = time_moves(page, f"{server.address}/{study.path}", ".ll-explorer")
    print(f"{'ms':16}{'median':>8}{'slowest':>9}{'ratio':>7}")
    for name, each in laps.items():
        ratio = statistics.median(each) / statistics.median(laps["Reference"])
        print(f"{name:16}{statistics.median(each):8.0f}{max(each):9.0f}{ratio:7.2f}")


if __name__ == "__main__":
    main()
