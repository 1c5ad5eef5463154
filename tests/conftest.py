import shlex
import sys

import pytest
import torch
from hypothesis import settings

from core import cli, run
from core.data.images import load_images
from core.runs.store import Store
from core.specs import make_spec
from core.split.batches import DeviceImages

from .sizes import TINY

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the user's results or datasets."""
    monkeypatch.setenv("LEAKLAB_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("LEAKLAB_DATA", str(tmp_path / "data"))
    return tmp_path / "home"


@pytest.fixture
def leaklab(monkeypatch, capsys):
    """A function from a command line to its exit status, output and errors."""

    def call(line):
        monkeypatch.setattr(sys, "argv", ["leaklab", *shlex.split(line)])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code, *capsys.readouterr()

    return call


@pytest.fixture(scope="session")
def digits():
    return DeviceImages.of(load_images("digits").first(120, 60), torch.device("cpu"))


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """A function from a study to a small result of it, computed once."""
    folder = tmp_path_factory.mktemp("tiny")
    return lambda study: run(make_spec(study, TINY[study]), store=Store([folder]))
