"""This module has a made-up person embedded and attacked, in a short-lived process. Nothing of them is stored."""

import io
from collections.abc import Mapping
from typing import TYPE_CHECKING

from ..base.processes import answer, ask
from ..data.catalogue import DATASETS
from ..results import Findings, Result, archive
from ..views.html import Html, tag
from . import record
from .parts import engine
from .spec import CliffSpec, spec_of

if TYPE_CHECKING:
    from ..data.tables import Column


def can_try(result: Result) -> bool:
    """That takes our attack's weights, and a table that comes with Leaklab."""
    return "matrix" in result.weights and not result.spec.is_own and DATASETS[result.spec.dataset].bundled


def columns(result: Result) -> list["Column"]:
    """Return the columns that a visitor fills in: the known ones, and then the secrets."""
    from ..data.tables import load_table

    table = load_table(result.spec.dataset)
    return [table.columns[column] for column in (*table.known, *table.sensitive)]


def attacked(result: Result, person: int, cells: Mapping[str, float], k: int) -> Html:
    """Change those cells of a target's row, and draw its embedding and what our attack reads from it."""
    asked = {"person": person, "cells": dict(cells), "k": k, "order": result.details["strong"]["orders"][k]}
    request = archive.pack(spec_of(result).model_dump(mode="json"), Findings(details=asked, weights=result.weights))
    found = archive.read(io.BytesIO(ask("cliff.made_up", request, "That person could not be embedded")))
    table = record.readings(result, asked["order"], found.details["truth"], found.details["read"])
    return tag("div", "ll-card", record.embedding(result, found.weights["embedding"]), table)


def _reply(content: bytes) -> bytes:
    packed = io.BytesIO(content)
    spec, request = CliffSpec.model_validate(archive.read_header(packed)), archive.read(packed)
    return archive.pack({}, engine("made_up:attack")(spec, request.weights, **request.details))


if __name__ == "__main__":
    answer(_reply)
