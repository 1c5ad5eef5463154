"""This module defines the command `check-forgetting`, which is an audit with the settings spelled as options."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from ..parts import OWN_MODEL
from ..spec import UnlearnSpec

GROUP, COLUMN = "COL[=VALUE]", "COL"


def check_command(audit: Callable[..., None]) -> Callable[..., None]:
    def check_forgetting(
        table: Annotated[
            Path, typer.Argument(metavar="TABLE", help="A row for each person, with your models' answers.")
        ],
        target: Annotated[str, typer.Option(metavar=COLUMN, help="The true answer, which has two values.")],
        withdrawn: Annotated[str, typer.Option(metavar=GROUP, help="Marks who withdrew, by that value or by yes.")],
        unseen: Annotated[str, typer.Option(metavar=GROUP, help="Marks people on whom no model was trained.")],
        before: Annotated[str, typer.Option(metavar=COLUMN, help="The probability from the model before unlearning.")],
        after: Annotated[str, typer.Option(metavar=COLUMN, help="The same from the model after it.")],
        retrained: Annotated[str | None, typer.Option(metavar=COLUMN, help="The same from a retrained model.")] = None,
        report: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Write a report.")] = None,
        encoding: Annotated[str, typer.Option(metavar="NAME", help="The text's encoding, such as cp1252.")] = "utf-8",
        sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of a workbook.")] = None,
        decimal: Annotated[
            str | None, typer.Option(metavar="MARK", help="The decimal mark, if it is in doubt.")
        ] = None,
        as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
        force: Annotated[bool, typer.Option("--force", help="Replace a file that this command did not write.")] = False,
    ) -> None:
        """Check whether your own model forgot the people who withdrew, from columns of its predictions.

        \b
        Example:
          leaklab check-forgetting scores.csv --target repaid --before old --after new \\
            --withdrawn status=left --unseen status=never
        """
        given = {"withdrawn": withdrawn, "unseen": unseen, "before": before, "after": after, "retrained": retrained}
        settings = [
            f"{name}={json.dumps(text, ensure_ascii=False)}" for name, text in given.items() if text is not None
        ]
        reading = {"encoding": encoding, "sheet": sheet, "decimal": decimal}
        audit(
            table,
            target,
            study=UnlearnSpec.study,
            settings=[f"model={OWN_MODEL}", *settings],
            report=report,
            as_json=as_json,
            force=force,
            **reading,
        )

    return check_forgetting
