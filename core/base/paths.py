"""This module defines where Leaklab reads and writes."""

import os
from pathlib import Path

import platformdirs

ROOT = Path(__file__).resolve().parents[2]
ASSETS = ROOT / "assets"


def home() -> Path:
    """Return the user's results, jobs and checkpoints."""
    return Path(os.environ.get("LEAKLAB_HOME") or platformdirs.user_data_dir("leaklab")).expanduser().resolve()


def datasets() -> Path:
    """Return datasets that are too large to bundle."""
    return Path(os.environ.get("LEAKLAB_DATA") or platformdirs.user_cache_dir("leaklab")).expanduser().resolve()


def table_path(name: str) -> Path:
    """Return the file of a table that comes with Leaklab."""
    return ASSETS / "datasets" / f"{name}.csv.gz"
