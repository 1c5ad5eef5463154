import json
import shlex
import subprocess
import sys
from unittest.mock import Mock

import pytest

from core import _launch, cli
from core.base import paths
from core.base.settings import parse_settings
from core.base.spec import PRESETS
from core.reports.commands import command
from core.studies import STUDIES, make_spec

from .sizes import TINY

SMALL = "--set dataset=heart --set repeats=1 --set rounds=2 --set rates=0.1,0.2"


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("run cliff --set datset=adult", "'datset'; did you mean 'dataset'"),
        ("run cliff --set dataset=iris", "'dataset'"),
        ("run cut --set width=12", "'width'"),
        ("run cut --set methods=fl", "'methods'"),
        ("run noise --set sigmas=1,-2", "'sigmas'"),
        ("run noise --set sigmas=nan", "'sigmas'"),
        ("run unlearn --set rates=2", "'rates'"),
        ("run unlearn --set seed", "'seed'"),
        ("run unlearn --preset huge", "'preset'"),
        ("run unlearn --device tpu", "'device'"),
        ("run unlern", "'unlern'"),
        ("run cut --spec missing.toml", "missing.toml"),
        ("results cut --where widht=16", "'widht'"),
        ("sweep missing.toml", "missing.toml"),
    ],
)
def test_a_wrong_setting_exits_2_with_one_sentence_that_names_it(leaklab, line, named):
    status, out, error = leaklab(line)
    assert (status, out) == (2, "")
    assert named in error
    assert error.count("\n") == 1
    assert ". " not in error


def test_the_real_process_exits_2_without_a_traceback():
    line = [sys.executable, "-m", "core", "run", "cut", "--set", "width=0"]
    done = subprocess.run(line, cwd=paths.ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)


@pytest.mark.parametrize("error", [ZeroDivisionError(), EOFError(), MemoryError(), SystemExit(1), SystemExit("Stop")])
def test_a_crash_has_a_status_of_its_own(leaklab, monkeypatch, error):
    monkeypatch.setattr("core.cli.results.open_store", Mock(side_effect=error))
    status, _, said = leaklab("results")
    assert (status, type(error).__name__ in said) == (4, True)


def test_a_broken_install_exits_as_a_crash(monkeypatch):
    monkeypatch.setattr(_launch, "import_module", Mock(side_effect=ImportError))
    with pytest.raises(SystemExit, match=str(cli.CRASHED)):
        _launch.main()


def test_run_prints_json_that_results_finds_again(leaklab):
    status, out, error = leaklab(f"run unlearn {SMALL} --json")
    (result,) = json.loads(out)
    assert status == 0
    assert "Unlearning" in error
    assert list(result) == ["key", "study", "spec", "provenance", "rows"]
    assert {"metric", "value", "low", "high", "n", "seed", "method", "rate", "round"} == set(result["rows"][0])
    assert json.loads(leaklab("results unlearn --where dataset=heart --where rounds=2 --json")[1]) == [result]
    assert result["key"] in leaklab("results")[1]


def test_a_spec_file_saved_on_windows_is_read_and_set_overrides_it(leaklab, tmp_path):
    file = tmp_path / "spec.toml"
    file.write_bytes(b"\xef\xbb\xbfclients = 2\r\nrounds = 9\r\n")
    spec = json.loads(leaklab(f"run unlearn --spec {file} {SMALL} --json")[1])[0]["spec"]
    assert (spec["clients"], spec["rounds"]) == (2, 2)


def test_a_sweep_stops_at_its_budget_and_skips_what_is_finished(leaklab, tmp_path):
    file = tmp_path / "sweep.toml"
    file.write_text('[[run]]\nstudy = "unlearn"\ngrid = { clients = [1, 2] }\n')
    assert leaklab(f"sweep {file} {SMALL} --budget 0")[0] == cli.OUT_OF_TIME
    status, keys, _ = leaklab(f"sweep {file} {SMALL}")
    assert (status, len(set(keys.split()))) == (0, 2)
    _, again, progress = leaklab(f"sweep {file} {SMALL}")
    assert again == keys
    assert "Training" not in progress


@pytest.mark.parametrize("study", STUDIES)
@pytest.mark.parametrize("preset", PRESETS)
def test_the_command_that_a_page_shows_gives_the_same_spec(study, preset):
    spec = make_spec(study, TINY[study] | {"preset": preset} | ({"nopeek": []} if study == "noise" else {}))
    words = shlex.split(command(spec))
    assert make_spec(words[2], {"preset": words[4]} | parse_settings(words[6::2])).identity() == spec.identity()
