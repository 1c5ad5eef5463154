"""Results that earlier releases wrote, which every later one must open. The files are never written anew."""

import io
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from PIL import Image
from typer.testing import CliRunner

from core import LeaklabError, cli, load
from core.data.own.limits import read_file
from core.reports.report import report
from core.results import FORMAT
from core.runs.keeping import export_result, import_result
from core.studies import STUDIES, open_store

FIXTURES = Path(__file__).parents[1] / "fixtures"
FILES = sorted(FIXTURES.glob("format-*/*.zip"))
each_file = pytest.mark.parametrize("file", FILES, ids=lambda file: f"{file.parent.name}/{file.stem}")


def members(file):
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def stored(file):
    open_store().path(file.stem).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(file, open_store().path(file.stem))
    return load(file.stem)


def holds(later, earlier):
    """A later release may add a field, and may change none."""
    if isinstance(earlier, dict):
        return all(name in later and holds(later[name], value) for name, value in earlier.items())
    return later == earlier


def as_named_then(now):
    """Undo the renaming in rows or details: a tuned run had the plain names, and its twin started with untuned_."""
    if isinstance(now, dict):
        twins = {name: f"untuned_{name}" for name in now if f"tuned_{name}" in now}
        return {twins.get(name, name.removeprefix("tuned_")): as_named_then(held) for name, held in now.items()}
    if isinstance(now, list) and now and isinstance(now[0], dict) and "metric" in now[0]:
        named = {(row["metric"], row.get("method")) for row in now}
        twins = {(name, method): f"untuned_{name}" for name, method in named if (f"tuned_{name}", method) in named}
        names = (twins.get((row["metric"], row.get("method")), row["metric"].removeprefix("tuned_")) for row in now)
        return [row | {"metric": name} for row, name in zip(now, names, strict=True)]
    return list(map(as_named_then, now)) if isinstance(now, list) else now


def keeps_the_rows(now, then):
    """An upgrade may add the verdicts that a result of the first release lacked, and nothing else."""
    return as_named_then(now[: len(then)]) == then and {row["metric"] for row in now[len(then) :]} <= {
        "worst_advantage"
    }


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_every_format_has_a_fixture_of_each_study_and_of_own_data(version):
    entries = open_store([FIXTURES / f"format-{version}"]).find()
    assert {entry.provenance.format for entry in entries} == {version}
    assert {entry.spec.study for entry in entries if not entry.spec.is_own} == set(STUDIES)
    assert any(entry.provenance.origin for entry in entries)


@each_file
def test_a_stored_result_opens_whole_under_its_key(file):
    result, held = stored(file), members(file)
    assert result.key == file.stem
    assert holds(result.to_json(), json.loads(held.pop("header.json")))
    assert keeps_the_rows([row.flat() for row in result.rows], json.loads(held.pop("rows.json")))
    assert holds(as_named_then(result.details), json.loads(held.pop("details.json")))
    weights = held.pop("weights.safetensors", None)
    np.testing.assert_equal(result.weights, safetensors.numpy.load(weights) if weights else {})
    assert {f"images/{name}.png": png for name, png in result.images.items()} == held
    for png in result.images.values():
        Image.open(io.BytesIO(png)).verify()


@each_file
def test_a_stored_result_gives_a_report(file):
    page = report([stored(file)], records=True)
    assert file.stem in page
    assert "Plotly.newPlot" in page


@each_file
def test_a_stored_result_can_be_imported_and_exported(file):
    result = import_result(read_file(file))
    again, held = members(io.BytesIO(export_result(load(result.key), records=True))), members(file)
    assert again.keys() == held.keys()
    assert keeps_the_rows(json.loads(again["rows.json"]), json.loads(held["rows.json"]))


def test_the_stored_results_are_listed():
    keys = [stored(file).key for file in FILES]
    listed = CliRunner().invoke(cli.app, ["results"]).stdout
    assert [key for key in keys if key in listed] == keys


@pytest.mark.parametrize(
    ("field", "words"),
    [
        ("format", f"newer Leaklab, in format 99, and this one reads {FORMAT}; upgrade"),
        ("revision", "newer Leaklab, whose numbers mean otherwise; upgrade"),
    ],
)
def test_a_result_of_a_newer_release_says_so_and_is_left_alone(field, words, caplog):
    held, path = members(FILES[-1]), open_store().path(FILES[-1].stem)
    header = json.loads(held["header.json"])
    header["provenance"][field] = 99
    path.parent.mkdir(parents=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (held | {"header.json": json.dumps(header)}).items():
            archive.writestr(name, content)
    listing = CliRunner().invoke(cli.app, ["results"])
    assert (listing.exit_code, path.stem in listing.stdout) == (0, False)
    assert words in caplog.text
    for opening in (lambda: load(path.stem), lambda: import_result(read_file(path))):
        with pytest.raises(LeaklabError, match=f"{path.name}.*{words}"):
            opening()
    assert json.loads(members(path)["header.json"]) == header
