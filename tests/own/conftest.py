import numpy as np
import pytest

from .people import people

CLEAN = people().to_csv(index=False).encode()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The user's working folder, with a clean table in it."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    (tmp_path / "work" / "people.csv").write_bytes(CLEAN)
    return tmp_path / "work"


@pytest.fixture
def random():
    return np.random.default_rng(0)
