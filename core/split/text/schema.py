"""This module declares what a result on a language model holds, and the names of its measures."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from pydantic import BaseModel

from ...base.parts import GREY, Label, by_name
from ...results import Result, shown
from ...results.schema import Place, Schema, for_each_seed
from ..spec import PLANTED, RECOVERY, SplitSpec

NO_TRAFFIC = Label("no_traffic", "The language model's guess", GREY)
COMMONEST = Label("commonest", "The commonest words", GREY)
PURE_NOISE = Label("pure_noise", "The attack on pure noise", GREY)
BASELINES = by_name(NO_TRAFFIC, COMMONEST, PURE_NOISE)


class Shown(BaseModel):
    """A sentence on show has, at each position of the slider, each word as read, and if that is right."""

    text: str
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

    return Schema(kind, every_row, TextDetails, shown.pictures, redact=shown.without_own)
