"""What release 0.1.0 offered, which every later one must. The lists in this file only ever grow."""

import inspect
import json

import pytest
from typer.main import get_command

import core
from core import cli, load
from core.runs.identity import Identity
from core.studies import STUDIES, make_spec, open_store, scene_of

from .pages.app import opened
from .results.test_format import FILES, members

READING = "--kind --encoding --sheet --decimal --dates --json"
COMMANDS = {
    "run": "--preset --spec --set --device --again --json",
    "results": "--where --json",
    "sweep": "--bundle --scheduler --budget --set --device",
    "inspect": READING,
    "audit": "--target --sensitive --known --embeddings --study --defences --max-advantage --report --preset --set "
    f"--device {READING}",
    "report": "-o --output --records",
    "export": "-o --output --records",
    **dict.fromkeys(("import", "delete", "settings", "lessons", "setup-mitra"), ""),
}
ARGUMENTS = {
    "run": "spec progress store again own",
    "load": "key",
    "audit": "data target sensitive known embeddings study defences kinds encoding sheet decimal dates progress",
    "Row": "metric value low high n at",
    "Result": "rows details images weights key spec provenance",
}
MEMBERS = {
    "Result": "study select one series positions records table to_csv to_json",
    "Row": "bounds exceeds placed flat from_flat",
    "Spec": "seeds is_own identity changes",
    "CliffSpec": "rows_needed defences",
    "CutSpec": "best_attacker",
    "NoiseSpec": "best_attacker defences",
    "UnlearnSpec": "rows_needed",
    "LeaklabError": "clause",
    "Provenance": "model_dump",
}
QUICK_KEYS = {
    "cliff": ("cliff-7c4d6a13c5c0ac23", 1),
    "cut": ("cut-3d7e44f510185818", 1),
    "noise": ("noise-d7dda283cb5b9968", 1),
    "unlearn": ("unlearn-618b6cc4be4857e2", 2),
}
PAGES = {
    "cliff": ("privacy-cliff", "Known attributes (K)", "k metric attacker person step"),
    "cut": ("cut-layer", "Cut layer", "cut attacker size labelled"),
    "noise": ("noise-frontier", "Noise (sigma)", "sigma size leak lowest"),
    "unlearn": ("unlearning", "Unlearning rate", "rate tuning measure"),
}
TABS = {
    "cliff": {"By attribute", "Attacks", "Models", "Regimes", "Is there a cliff?", "Defences"},
    "cut": {"Image leak", "Label leak", "Training methods", "Try your own photo"},
    "noise": {"By sigma", "Image defences", "Label defences"},
    "unlearn": {"Model quality", "Forgetting", "Cost", "By round"},
}
BUNDLED_KEYS = (FILES[0].parents[1] / "bundled-0.1.0.txt").read_text().split()


def flags(command):
    return {flag for parameter in command.params for flag in parameter.opts}


def test_every_command_and_flag_is_still_offered():
    program = get_command(cli.app)
    assert {"--port", "--read-only", "--host", "--shared"} <= flags(program)
    for name, offered in COMMANDS.items():
        assert set(offered.split()) <= flags(program.commands[name])


def test_every_python_name_is_still_offered():
    assert {*ARGUMENTS, *MEMBERS, "__version__"} <= set(core.__all__)
    for name, offered in ARGUMENTS.items():
        kept = [each for each in inspect.signature(getattr(core, name)).parameters if each in offered.split()]
        assert kept == offered.split()
    for name, offered in MEMBERS.items():
        assert set(offered.split()) <= set(dir(getattr(core, name)))


@pytest.mark.parametrize("study", QUICK_KEYS)
def test_the_quick_spec_has_the_key_that_it_had_at_the_releases_revision(study, monkeypatch):
    key, revision = QUICK_KEYS[study]
    monkeypatch.setattr(STUDIES[study].spec, "revision", revision)
    assert Identity.of(make_spec(study, {})).key == key


def test_every_key_that_was_bundled_still_loads():
    assert [load(key).key for key in BUNDLED_KEYS] == BUNDLED_KEYS


@pytest.mark.parametrize("file", [file for file in FILES if file.parent.name == "format-1"], ids=lambda file: file.stem)
def test_the_json_of_a_new_run_has_every_field_of_the_releases(tiny, leaklab, file):
    header, rows = (json.loads(members(file)[name]) for name in ("header.json", "rows.json"))
    open_store().save(result := tiny(header["study"]))
    printed = json.loads(leaklab(f"results {result.study} --where device=cpu --json")[1])
    (now,) = (each for each in printed if each["key"] == result.key)
    assert list(now) == ["key", "study", "spec", "provenance", "rows"]
    assert header["spec"].keys() <= now["spec"].keys()
    assert header["provenance"].keys() <= now["provenance"].keys()
    assert {name for row in rows for name in row} <= now["rows"][0].keys()
    assert {row["metric"] for row in rows} <= set(result.spec.metrics)


@pytest.mark.parametrize("study", PAGES)
def test_every_address_and_control_is_still_offered(study):
    path, label, controls = PAGES[study]
    result = next(load(key) for key in BUNDLED_KEYS if key.startswith(study) and is_usual(load(key)))
    scene = scene_of(result)
    assert (STUDIES[study].path, scene.controls[scene.slider].label) == (path, label)
    assert set(controls.split()) <= scene.controls.keys()
    assert TABS[study] | {"Paper and ours", "Method and data"} <= {tab.label for tab in opened(study).tabs}


def is_usual(result):
    spec = result.spec
    return result.provenance.revision == QUICK_KEYS[result.study][1] and all(
        getattr(spec, name) == type(spec).model_fields[name].default for name in spec.case
    )
