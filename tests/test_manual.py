"""The manual's links and examples."""

import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from core import paths
from core.data.catalogue import table_path
from core.runs.store import Store
from core.runs.sweeps import read_sweep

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
    pd.read_csv(table_path("adult"), nrows=2000).to_csv("people.csv", index=False)
    np.save("people.npy", np.random.default_rng(0).normal(size=(2000, 16)))
    for name, content in pictures().items():
        (tmp_path / "photos" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "photos" / name).write_bytes(content)
    for line in commands(page):
        key = next((entry.key for entry in Store().find() if not entry.bundled), "")
        status, _, error = leaklab(line.replace("KEY", key))
        assert status == 0, (line, error)
    for program in programs(page):
        assert subprocess.check_output([sys.executable, "-c", program])


SHOW_IT = """
from core import CliffSpec, run
from core.figures.report import report
from tests.pages.app import opened, text

brief = {"attackers": "strong", "queries": 50, "strong_epochs": 1, "epochs": 1}
result = run(CliffSpec(dataset="heart", attacks="nearest", noise=1, **brief))
assert result.select("advantage", attack="nearest", defence="noise")
assert "Nearest neighbour" in opened("cliff", result=result.key).get("plotly_chart")[0].proto.spec
for tab in ("Attacks", "Defences"):
    assert "Nearest neighbour" in text(opened("cliff", result=result.key, tab=tab))
assert "<td>Nearest neighbour" in report([result])
"""


def test_an_attack_takes_one_file_and_one_line(tmp_path):
    for folder in ("core", "pages", "tests/pages", ".streamlit"):
        shutil.copytree(paths.ROOT / folder, tmp_path / folder)
    (tmp_path / "tests" / "__init__.py").touch()
    (tmp_path / "assets").symlink_to(paths.ASSETS)
    (tmp_path / "core/cliff/nearest.py").write_text(blocks("architecture.md", "python")[0])
    (line,) = re.findall(r"add the line `(.*?)`", PAGES["architecture.md"].read_text(encoding="utf-8"))
    spec = tmp_path / "core/specs/cliff.py"
    spec.write_text(spec.read_text().replace("ADDED_ATTACKS = {\n", f"ADDED_ATTACKS = {{\n    {line}\n"))
    done = subprocess.run([sys.executable, "-c", SHOW_IT], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
