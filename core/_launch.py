"""This is the installed `leaklab` command. A wheel holds this file as `leaklab/__main__.py`."""

from importlib import import_module
from pathlib import Path


def main() -> None:
    in_wheel = (Path(__file__).parent / "core").is_dir()  # an editable install has the checkout on the path instead
    import_module("leaklab.core.cli" if in_wheel else "core.cli").main()


if __name__ == "__main__":
    main()
