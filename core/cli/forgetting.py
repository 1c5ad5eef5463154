"""This module defines the command `check-forgetting`, which is an audit with the settings spelled as options."""

import json
from pathlib import Path
from typing import Annotated

import typer

from ..unlearn.parts import OWN_MODEL
from ..unlearn.spec import UnlearnSpec
from . import own
from .options import AsJson, Force

app = typer.Typer()
GROUP, COLUMN = "COL[=VALUE]", "COL"


@app.command()
def check_forgetting(
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="A row for each person, with your models' answers.")],
    target: Annotated[str, typer.Option(metavar=COLUMN, help="The true answer, which has two values.")],
    withdrawn: Annotated[str, typer.Option(metavar=GROUP, help="Marks who withdrew, by that value or by yes.")],
    unseen: Annotated[str, typer.Option(metavar=GROUP, help="Marks people on whom no model was trained.")],
    before: Annotated[str, typer.Option(metavar=COLUMN, help="The probability from the model before unlearning.")],
    after: Annotated[str, typer.Option(metavar=COLUMN, help="The same from the model after it.")],
    retrained: Annotated[str | None, typer.Option(metavar=COLUMN, help="The same from a retrained model.")] = None,
    stayed: Annotated[
        str | None, typer.Option(metavar=GROUP, help="Marks who stayed in training; else all other rows do.")
    ] = None,
    max_advantage: Annotated[
        float | None, typer.Option(metavar="X", help="Exit 1 unless the advantage, 2 x AUC - 1, is surely under this.")
    ] = None,
    report: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Write a report.")] = None,
    kinds: own.Kinds = None,
    encoding: own.Encoding = "utf-8",
    sheet: own.SheetName = None,
    decimal: own.Decimal = None,
    as_json: AsJson = False,
    force: Force = False,
) -> None:
    """Check whether your own model forgot the people who withdrew, from columns of its predictions.

    \b
    Example:
      leaklab check-forgetting scores.csv --target repaid --before old --after new \\
        --withdrawn status=left --unseen status=never --max-advantage 0.2
    """
    given = {"model": OWN_MODEL, "withdrawn": withdrawn, "unseen": unseen, "stayed": stayed}
    given |= {"before": before, "after": after, "retrained": retrained}
    own.audit(
        table,
        target,
        study=UnlearnSpec.study,
        settings=[f"{name}={json.dumps(text, ensure_ascii=False)}" for name, text in given.items() if text is not None],
        max_advantage=max_advantage,
        report=report,
        kinds=kinds,
        encoding=encoding,
        sheet=sheet,
        decimal=decimal,
        as_json=as_json,
        force=force,
    )
