"""This is the installed `leaklab` command. A wheel holds this file as `leaklab/__main__.py`."""

import sys
import traceback
from importlib import import_module
from pathlib import Path

CRASHED = 4  # exit status, as in core/cli


def main() -> None:
    in_wheel = (Path(__file__).parent / "core").is_dir()  # an editable install has the checkout on the path instead
    try:
        cli = import_module("leaklab.core.cli" if in_wheel else "core.cli")
    except Exception:  # A broken install must not look like a limit that was not met.
        traceback.print_exc()
        sys.exit(CRASHED)
    cli.main()


if __name__ == "__main__":
    main()
