"""The manual's recipes, each followed in a copy of the source."""

import re
import shutil
import subprocess
import sys

import pytest

from core.base import paths

MANUAL = (paths.ROOT / "docs" / "extending.md").read_text(encoding="utf-8")
SECTIONS = dict(re.findall(r"^## (.*?)\n(.*?)(?=^## |\Z)", MANUAL, re.DOTALL | re.MULTILINE))
CODE = r":\n\n```python\n(.*?)```"
SHOW_IT = """
import shlex, sys
from typer.testing import CliRunner
from core import cli
from core.studies import STUDIES, open_store
from tests.pages.app import opened, text

def leaklab(line):
    done = CliRunner().invoke(cli.app, shlex.split(line), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout

line, name, title, tab = sys.argv[1:]
assert name in leaklab(line)
(entry,) = (entry for entry in open_store().find(line.split()[1]) if not entry.bundled)
assert entry.key in leaklab("results")
leaklab(f"report {entry.key} -o report.html")
assert title in open("report.html", encoding="utf-8").read().partition("<main>")[2]
assert title in text(opened(entry.spec.study, result=entry.key, tab=tab))
assert STUDIES[entry.spec.study].story or title in text(opened(None))
"""


@pytest.mark.parametrize(
    ("section", "name", "title", "tab"),
    [
        ("An attack on embeddings", "attack=nearest attacker=strong defence=noise", "Nearest neighbour", "Defences"),
        ("An attack on images", "attacker=pointwise", "Pointwise decoder", "Image leak"),
        ("An unlearning method", "method=relabel", "Relabelling", "Forgetting"),
        ("A variant of a study", "psnr", "Shrinking lets", ""),
        ("A study", "unique_share", "single out", ""),
    ],
)
def test_a_part_takes_new_files_and_one_line(tmp_path, section, name, title, tab):
    for folder in ("core", "pages", "tests/pages", ".streamlit"):
        shutil.copytree(paths.ROOT / folder, tmp_path / folder)
    (tmp_path / "tests" / "__init__.py").touch()
    (tmp_path / "assets").symlink_to(paths.ASSETS)
    recipe = SECTIONS[section]
    for file, code in re.findall(rf"Write\s`(\S+)`{CODE}", recipe, re.DOTALL):
        (tmp_path / file).parent.mkdir(exist_ok=True)
        assert not (tmp_path / file).exists()
        (tmp_path / file).write_text(code)
    ((table, file, line),) = re.findall(rf"Add one line to `(\w+)` in `(\S+)`{CODE}", recipe, re.DOTALL)
    assert line.count("\n") == 1
    source = (tmp_path / file).read_text()
    end = source.index("\n)\n", source.index(f"\n{table} = ")) + 1
    (tmp_path / file).write_text(f"{source[:end]}    {line}{source[end:]}")
    commands = re.findall(r"^leaklab (.*)$", recipe, re.MULTILINE)
    assert commands
    for command in commands:
        arguments = [sys.executable, "-c", SHOW_IT, command, name, title, tab]
        done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-3000:]
