"""This module keeps a run that takes a user's function apart from every other.

A function cannot be hashed: its answers depend on its closure, its files and its libraries. So such a run is never
answered from the store, and it neither keeps nor resumes checkpoints. It is stored under what the function returned.

To offer such a run, make one `Returns`, hand the engine `returns.watch(function)` in place of each function, and call
`runner.run_anew` with that `Returns`. Wrap a module's outputs in the same way, or give its weights to `returns.add`.
"""

import hashlib
from collections.abc import Callable, Mapping
from typing import Any, ParamSpec, TypeVar

import numpy as np

P = ParamSpec("P")
T = TypeVar("T")


class Returns:
    """This class hashes all that a user's functions return during one run."""

    def __init__(self) -> None:
        self._hash = hashlib.sha256()

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()

    def watch(self, function: Callable[P, T]) -> Callable[P, T]:
        def watched(*arguments: P.args, **options: P.kwargs) -> T:
            self.add(returned := function(*arguments, **options))
            return returned

        return watched

    def add(self, value: Any) -> None:
        """Take in an array, a tensor, a torch module's weights, a text or a number, or a mapping or list of those."""
        if hasattr(value, "state_dict"):
            value = value.state_dict()
        if isinstance(value, Mapping):
            value = list(value.items())
        if isinstance(value, list | tuple):
            for each in (len(value), *value):
                self.add(each)
            return
        array = np.asarray(value.detach().cpu().double() if hasattr(value, "detach") else value)
        if array.dtype == object and value is not None:  # Its bytes would be an address.
            raise TypeError(f"A {type(value).__name__} cannot be hashed; add the numbers that it holds.")
        self._hash.update(f"{array.dtype}{array.shape}".encode() + (b"" if value is None else array.tobytes()))
