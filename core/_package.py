"""This is Leaklab's public Python interface. A wheel holds this file as `leaklab/__init__.py`."""

from pathlib import Path

if (Path(__file__).parent / "core").is_dir():
    from .core import *  # noqa: F403
    from .core import __version__
else:  # an editable install has the checkout on the path
    from core import *  # noqa: F403
    from core import __version__ as __version__
