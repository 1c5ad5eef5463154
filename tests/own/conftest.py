import pytest

from .people import people


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The user's working folder, with a clean table in it."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    people().to_csv("people.csv", index=False)
    return tmp_path / "work"
