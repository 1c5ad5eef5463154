"""This module starts a piece of Leaklab as a process of its own, which keeps torch out of the dashboard's."""

import os
import sys
from typing import Any

from . import paths


def module_process(module: str, *arguments: object) -> dict[str, Any]:
    """Return the arguments for `subprocess.Popen` or `subprocess.run`. The module is named relative to `core`."""
    # The child starts in another folder, where a relative LEAKLAB_HOME would mean another place.
    folders = {"LEAKLAB_HOME": str(paths.home()), "LEAKLAB_DATA": str(paths.datasets())}
    command = [sys.executable, "-m", f"core.{module}", *map(str, arguments)]
    return {"args": command, "cwd": paths.ROOT, "env": os.environ | folders}
