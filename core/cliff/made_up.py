"""This module has a made-up person embedded and attacked, in a short-lived process. Nothing of them is stored."""

import io
import subprocess
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING

from ..data.catalogue import DATASETS
from ..errors import LeaklabError
from ..processes import module_process
from ..results import Findings, Result, archive
from ..views.html import Html, tag
from . import record
from .parts import engine
from .spec import CliffSpec, spec_of

if TYPE_CHECKING:
    from ..data.tables import Column

REFUSED = 2  # exit status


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
    answer = subprocess.run(**module_process("cliff.made_up"), input=request, capture_output=True)
    if answer.returncode == REFUSED:
        raise LeaklabError(answer.stdout.decode())
    if answer.returncode:
        sys.stderr.write(answer.stderr.decode(errors="replace"))
        raise LeaklabError("That person could not be embedded; the server's log says why.")
    found = archive.read(io.BytesIO(answer.stdout))
    table = record.readings(result, asked["order"], found.details["truth"], found.details["read"])
    return tag("div", "ll-card", record.embedding(result, found.weights["embedding"]), table)


def main() -> None:
    packed = io.BytesIO(sys.stdin.buffer.read())
    spec, request = CliffSpec.model_validate(archive.read_header(packed)), archive.read(packed)
    try:
        found = engine("made_up:attack")(spec, request.weights, **request.details)
    except LeaklabError as error:
        sys.stdout.buffer.write(str(error).encode())
        sys.exit(REFUSED)
    sys.stdout.buffer.write(archive.pack({}, found))


if __name__ == "__main__":
    main()
