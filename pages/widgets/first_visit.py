"""A server's first page is drawn before pandas is imported."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib import import_module
from threading import Event, Lock

_turn, _imported = Lock(), Event()


@contextmanager
def pandas_afterwards() -> Iterator[None]:
    """Other visitors wait until it is whole.

    Plotly takes pandas from `sys.modules`, and fails on the half of it that another visitor's thread has imported.
    Imported beforehand, it would delay the first chart by most of a second.
    """
    with nullcontext() if _imported.is_set() else _turn:
        try:
            yield
        finally:
            import_module("pandas")
            _imported.set()
