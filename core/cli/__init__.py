"""This package holds the command line."""

import sys
import traceback
from typing import NoReturn

import typer

from ..base.errors import LeaklabError
from ..runs.sweeps import OutOfTime
from . import dashboard, figures, forgetting, own, protect, results, studies

NOT_MET, REFUSED, OUT_OF_TIME, CRASHED = 1, 2, 3, 4  # exit statuses

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.callback(invoke_without_command=True)(dashboard.dashboard)
for commands in (own.app, protect.app, forgetting.app, studies.app, results.app, figures.app, dashboard.app):
    app.add_typer(commands)


def main() -> None:
    try:
        app(prog_name="leaklab")
    except LeaklabError as error:
        print(error, file=sys.stderr)
        sys.exit(REFUSED)
    except OutOfTime as stop:
        print(stop, file=sys.stderr)
        sys.exit(OUT_OF_TIME)
    except SystemExit as stop:
        # Only a command's own verdict may be 1. Libraries exit so too, as Typer does after an EOFError.
        if (stop.code == NOT_MET or isinstance(stop.code, str)) and not isinstance(stop.__context__, typer.Exit):
            _crash(stop)
        raise
    except Exception as error:
        _crash(error)


def _crash(error: BaseException) -> NoReturn:
    traceback.print_exception(error)
    print("Leaklab stopped on an unexpected error, so this run gives no verdict.", file=sys.stderr)
    sys.exit(CRASHED)
