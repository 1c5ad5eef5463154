"""This module asks what our attack reads of a made-up person, and draws the answer. Nothing of them is stored."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from ..data.catalogue import DATASETS
from ..results import Result
from ..views.html import Html, tag
from .details import details_of
from .view import person_card

if TYPE_CHECKING:
    from ..data.tables import Column


def can_try(result: Result) -> bool:
    """Return whether a made-up person can be attacked, which needs stored weights and a bundled table."""
    return "matrix" in result.weights and not result.spec.is_own and DATASETS[result.spec.dataset].bundled


def columns(result: Result) -> list["Column"]:
    """Return the columns that a visitor fills in: the known ones, and then the secrets."""
    from ..data.tables import load_table

    table = load_table(result.spec.dataset)
    return [table.columns[column] for column in (*table.known, *table.sensitive)]


def attacked(result: Result, person: int, cells: Mapping[str, float], k: int, answer: Callable[..., Any]) -> Html:
    """Change those cells of a target's row, and draw its embedding and what our attack reads from it.

    `answer` is that of the worker for live answers, which holds the model.
    """
    order = details_of(result).of("strong").orders[k]
    embedding, truth, read = answer(result, person, cells, k, order)
    return tag(
        "div", "ll-card", person_card.embedding(result, embedding), person_card.readings(result, order, truth, read)
    )
