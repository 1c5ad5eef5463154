"""This package holds the command line."""

import sys

import typer

from ..base.errors import LeaklabError
from ..runs.sweeps import OutOfTime
from . import dashboard, figures, forgetting, own, protect, results, studies

OUT_OF_TIME = 3  # exit status

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.callback(invoke_without_command=True)(dashboard.dashboard)
for commands in (own.app, protect.app, forgetting.app, studies.app, results.app, figures.app, dashboard.app):
    app.add_typer(commands)


def main() -> None:
    try:
        app(prog_name="leaklab")
    except LeaklabError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except OutOfTime as stop:
        print(stop, file=sys.stderr)
        sys.exit(OUT_OF_TIME)
