"""The manual's links and examples."""

import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from core.base import paths
from core.base.paths import table_path
from core.runs.sweeps import read_sweep
from core.studies import open_store

from .own.people import pictures

PAGES = {page.name: page for page in (paths.ROOT / "README.md", *sorted((paths.ROOT / "docs").glob("*.md")))}
# These serve or take hours. The tests of hosting, of a cluster and of a budget run them at a smaller size.
ELSEWHERE = re.compile(r"--host|--scheduler|assets/sweeps")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page].read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def commands(page):
    lines = (line for block in blocks(page, "sh") for line in block.splitlines() if line.startswith("leaklab "))
    return [line.removeprefix("leaklab ").partition("  #")[0] for line in lines if not ELSEWHERE.search(line)]


def programs(page):
    return [block for block in blocks(page, "python") if "from leaklab import" in block]


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page].read_text(encoding="utf-8")):
        target = PAGES[page].parent / (file or page)
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_sweep_file_has_four_runs(tmp_path):
    (tmp_path / "sweep.toml").write_text(blocks("interface.md", "toml")[0])
    assert len(read_sweep(tmp_path / "sweep.toml", {})) == 4


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if commands(page) or programs(page)])
def test_the_examples_run_as_written(leaklab, tmp_path, monkeypatch, page):
    monkeypatch.chdir(tmp_path)
    (people := pd.read_csv(table_path("adult"), nrows=2000)).to_csv("people.csv", index=False)
    useful = 3 * np.outer(people.income == people.income[0], np.eye(16)[0])  # This shows that the rows correspond.
    np.save("people.npy", np.random.default_rng(0).normal(size=(2000, 16)) + useful)
    for name, content in pictures().items():
        (tmp_path / "photos" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "photos" / name).write_bytes(content)
    for line in commands(page):
        key = next((entry.key for entry in open_store().find() if not entry.bundled), "")
        status, _, error = leaklab(line.replace("KEY", key))
        assert status == 0, (line, error)
    for program in programs(page):
        assert subprocess.check_output([sys.executable, "-c", program])
