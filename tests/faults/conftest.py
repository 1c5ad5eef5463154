import subprocess
import sys
from contextlib import suppress

import pandas as pd
import psutil
import pytest

from core import cli, run
from core.base.paths import table_path
from core.base.progress import Progress
from core.contract.auditing import Question
from core.data.own.sheet import Reading
from core.studies import open_store
from core.workflows.reading import prepare_audit

from .harness import SETTINGS, SPEC


@pytest.fixture(scope="package")
def computed(tmp_path_factory):
    """The spec's result when nothing goes wrong, and that of another seed."""
    folder = tmp_path_factory.mktemp("unharmed")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LEAKLAB_HOME", str(folder))
        return [run(SPEC.model_copy(update={"seed": seed})) for seed in (0, 1)]


@pytest.fixture
def expected(computed):
    return computed[0]


@pytest.fixture
def earlier(computed, home):
    """A result that was finished before the fault."""
    open_store().save(computed[1])
    return computed[1]


@pytest.fixture
def ordered():
    """A user's own table, with its spec."""
    frame = pd.read_csv(table_path("heart"))
    settings = {name: value for name, value in SETTINGS.items() if name != "dataset"}
    return prepare_audit(frame, Question("unlearn", frame.columns[-1], settings=settings), Reading(), Progress())


@pytest.fixture
def leaklab(monkeypatch, capsys):
    """The command in this process, which has the engine loaded already."""

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["leaklab", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return subprocess.CompletedProcess(arguments, stop.value.code, *capsys.readouterr())

    return call


@pytest.fixture(autouse=True)
def no_worker_stays(home):
    """Workers are detached, and so are known by the job folder in this test's home."""
    yield
    for process in psutil.process_iter(["cmdline"]):
        if any(part.startswith(f"{home.resolve()}/jobs/") for part in process.info["cmdline"] or ()):
            with suppress(psutil.NoSuchProcess):
                process.kill()
