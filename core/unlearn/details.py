"""This module defines what an `unlearn` result holds besides its scores."""

from typing import Literal

from pydantic import BaseModel

from ..results import Result


class Details(BaseModel):
    """Both variants hold these details. Each list has an entry for each case."""

    train_rows: int
    train_people: int
    forgotten_people: list[int]
    classes: int = 2
    columns: list[str] = []
    usefulness: Literal["balanced_accuracy", "f1"] = "balanced_accuracy"  # The first screen shows this metric.


class FederationDetails(Details):
    """A simulated federation also records its request, and what its methods did. Those go by the metrics' prefix."""

    group: str | None = None
    held_out_people: int = 0
    own_methods: list[str] = []
    f1_curves: list[dict[str, list[list[float]]]] = []
    seconds: list[dict[str, float]] = []
    comparable: bool = True  # This says whether its methods ran as they do now.


class CheckDetails(Details):
    """The check of a user's model also records whom it could compare."""

    stayed: int | None = None  # It is None in a check that was made without a control.
    unmatched: int = 0  # So many of the withdrawn have no unseen person of their class.
    differs_most: str = ""  # This column tells the withdrawn from the unseen best.


def federation_of(result: Result) -> FederationDetails:
    return result.details_as(FederationDetails)
