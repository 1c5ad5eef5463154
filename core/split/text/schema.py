"""This module declares what a result on a language model holds, and the names of its measures."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from ...base.parts import GREY, Label, by_name
from ...results import Result
from ...results.schema import OWN_PICTURE, Place, Schema, for_each_seed
from ..spec import PLANTED, RECOVERY, SplitSpec

TYPED = f"{OWN_PICTURE}typed"  # A visitor's sentence has this name among those on show.
NO_TRAFFIC = Label("no_traffic", "The language model's guess", GREY)
COMMONEST = Label("commonest", "The commonest words", GREY)
PURE_NOISE = Label("pure_noise", "The attack on pure noise", GREY)
BASELINES = by_name(NO_TRAFFIC, COMMONEST, PURE_NOISE)


class Shown(BaseModel):
    """A sentence on show has its words, and at each position of the slider each word as read, and if that is right."""

    words: list[str]
    read: dict[str, list[tuple[str, bool]]]


class TextDetails(BaseModel):
    blocks: int
    width: int  # of a token's state
    sentences: int
    shown: dict[str, Shown]


def details_of(result: Result) -> TextDetails:
    return result.details_as(TextDetails)


def recovery_rows(at: dict[str, Any]) -> Iterator[Place]:
    return ((metric, at) for metric in (*RECOVERY, *PLANTED))


def schema(kind: type[SplitSpec], rows: Callable[[Result], Iterable[Place]]) -> Schema:
    def every_row(result: Result) -> list[Place]:
        baselines = (place for name in BASELINES for place in recovery_rows({"attack": name}))
        return for_each_seed(result, [*rows(result), *baselines])

    def pictures(result: Result) -> list[str]:
        return [f"sent-{at}/{name}" for name, shown in details_of(result).shown.items() for at in shown.read]

    return Schema(kind, every_row, TextDetails, pictures, redact=_redact)


def _redact(result: Result) -> Result:
    public = {name: each for name, each in result.details["shown"].items() if not name.startswith(OWN_PICTURE)}
    return replace(result, details=result.details | {"shown": public})
