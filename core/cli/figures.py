"""This module defines the commands that write a chart or a table for a paper."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from ..base.errors import LeaklabError
from ..base.settings import parse_settings
from ..reports.exports import exhibits, save_figure, save_table
from ..studies import load
from .options import Force
from .results import Keys

app = typer.Typer()
FIGURE = """Write a chart as SVG, PDF or PNG. Without -o, list a result's charts.

\b
Examples:
  leaklab figure KEY -o results-chart.pdf
  leaklab figure KEY KEY KEY --metric f1 --against skew --at method=retrain --at rate=0.05 -o skew.pdf
"""
TABLE = """Write a table as LaTeX or CSV. Without -o, list a result's tables. The options are those of `figure`.

Example: leaklab table KEY -o results-table.tex
"""


def _command(save: Callable[..., None], kind: str) -> Callable[..., None]:
    def command(
        keys: Keys,
        output: Annotated[
            Path | None, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")
        ] = None,
        name: Annotated[str, typer.Option("--name", metavar="NAME", help=f"One of a result's {kind}.")] = "main",
        metric: Annotated[str | None, typer.Option(metavar="NAME", help="For several results: what to show.")] = None,
        against: Annotated[str | None, typer.Option(metavar="SETTING", help="The setting that they vary.")] = None,
        at: Annotated[
            list[str] | None, typer.Option(metavar="NAME=VALUE", help="Set a control, or with --metric a coordinate.")
        ] = None,
        force: Force = False,
    ) -> None:
        if output:
            save(keys, output, name, metric=metric, against=against, at=parse_settings(at or []), force=force)
        elif len(keys) > 1:
            raise LeaklabError("Name the file to write with -o.")
        else:
            print(*getattr(exhibits(load(keys[0]), {}), kind), sep="\n")

    return command


app.command("figure", help=FIGURE)(_command(save_figure, "charts"))
app.command("table", help=TABLE)(_command(save_table, "tables"))
