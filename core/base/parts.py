"""This module defines the record that describes an attack, a defence, a method or a model, and the tables that hold
such records.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any, TypeVar

# Each colour has a contrast of 3 on both pages, and any two stay apart under the three kinds of colour blindness.
PINK, BLUE, GREEN, VIOLET, GOLD, BROWN = "#E92472", "#3B96E6", "#15755E", "#6351C3", "#B28C00", "#90560E"
GREY = "#878D99"  # Baselines are grey.


@dataclass(frozen=True)
class Label:
    """A name as specs and rows hold it, with the title and the colour that it has on every page."""

    name: str
    title: str
    colour: str


@dataclass(frozen=True)
class Part(Label):
    """A label for something that an engine runs, with the function that runs it."""

    function: Callable[..., Any]


@dataclass(frozen=True)
class Deferred:
    """A function whose module is imported on the first call, so that listing an engine's parts imports no torch.

    The path has the form `module:function`, and names the module relative to the package.
    """

    package: str | None
    path: str

    def load(self) -> Any:
        module, _, name = self.path.partition(":")
        return getattr(import_module(f".{module}", self.package), name)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.load()(*arguments, **keywords)


Record = TypeVar("Record", bound=Label)


def by_name(*records: Record) -> dict[str, Record]:
    return {record.name: record for record in records}


def titles(*tables: Mapping[str, Label]) -> dict[str, str]:
    return {name: record.title for table in tables for name, record in table.items()}
