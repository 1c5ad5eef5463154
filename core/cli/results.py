"""This module defines commands for results that are stored."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from ..base.errors import LeaklabError
from ..base.outputs import Output, claim
from ..base.settings import parse_settings
from ..data.own.limits import read_file
from ..reports.tidy import tidy_records
from ..results import Result
from ..results.result import to_csv
from ..runs import keeping
from ..studies import load, open_store
from ..views.scene import Decision
from . import terminal
from .options import STUDY_NAMES, AsJson, Force, Records

app = typer.Typer()
Keys = Annotated[list[str], typer.Argument(metavar="KEY...", help="As `leaklab results` lists them.")]


@app.command()
def results(
    study: Annotated[str | None, typer.Argument(metavar="[STUDY]", help=STUDY_NAMES)] = None,
    where: Annotated[list[str] | None, typer.Option(metavar="FIELD=VALUE", help="Keep matching specs.")] = None,
    as_json: AsJson = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print every number, with its settings, as one table.")] = False,
) -> None:
    """List the bundled results and your own.

    Example: leaklab results --where dataset=cifar10
    """
    store = open_store()
    entries = store.find(study, parse_settings(where or []))
    if as_json and as_csv:
        raise LeaklabError("Choose one of --json and --csv.")
    if not (as_json or as_csv):
        terminal.print_entries(entries)
        return
    found = [result for entry in entries if (result := store.get(entry.key))]
    terminal.print_json(found) if as_json else print(to_csv(tidy_records(found)), end="")


@app.command()
def report(
    keys: Keys,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.html", help="The file to write.")],
    records: Records = False,
    force: Force = False,
) -> None:
    """Write one HTML file, which opens offline, about one or more results.

    Example: leaklab report KEY -o report.html
    """
    claimed = claim(output, "report", ".html", ".htm", force=force)
    write_report([load(key) for key in keys], claimed, records)


def write_report(
    found: Sequence[Result], output: Output, records: bool = False, decision: Decision | None = None
) -> None:
    from ..reports.report import report  # which imports Plotly

    output.write(report(found, records, decision).encode())
    print(f"The report is in {output.path}", file=sys.stderr)


@app.command()
def site(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER", help="The folder to write.")],
    keys: Annotated[
        list[str] | None, typer.Option("--result", metavar="KEY", help="Show this result on its study's page.")
    ] = None,
    records: Records = False,
    force: Force = False,
) -> None:
    """Write the overview, the tour and the explorers as static files, for a disk or any web host.

    Example: leaklab site -o site
    """
    from ..reports.site import write_site

    write_site(output, [load(key) for key in keys or ()], records, force)
    print(f"The site starts at {output / 'index.html'}", file=sys.stderr)


@app.command()
def export(
    key: Annotated[str, typer.Argument(metavar="KEY", help="As `leaklab results` lists it.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.zip", help="The file to write.")],
    records: Records = False,
    force: Force = False,
) -> None:
    """Write a result to a file, for another machine to import.

    Example: leaklab export KEY -o result.zip
    """
    claim(output, "export", ".zip", force=force).write(keeping.export_result(load(key), records))


@app.command("import")
def import_(files: Annotated[list[Path], typer.Argument(metavar="FILE.zip...", help="Exported results.")]) -> None:
    """Add exported results to your own, and print their keys.

    Example: leaklab import result.zip
    """
    for file in files:
        print(keeping.import_result(read_file(file)).key)


@app.command()
def delete(keys: Keys) -> None:
    """Delete results of yours, with the data that was uploaded for them.

    Example: leaklab delete KEY
    """
    for key in keys:
        keeping.delete_result(key)
