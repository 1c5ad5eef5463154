"""This module defines the commands that protect embeddings. They import pandas only when they run."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from ..base.errors import LeaklabError
from ..base.outputs import claim
from ..base.passing import Goal
from ..base.settings import parse_settings
from ..contract.auditing import Question
from ..data.own.remarks import as_text
from ..data.transform import Transform
from ..reports import candidates as shown
from ..studies import scene_of
from ..views.words import plain
from ..workflows.arguments import about_text
from ..workflows.protect import STUDY, embed_queries, later_notes, release
from . import terminal
from .options import AsJson, Device, Force, Settings, given
from .own import (
    TOO_MUCH,
    Columns,
    Dates,
    Decimal,
    Encoder,
    Encoding,
    Id,
    Identifiers,
    Kinds,
    MaxLinkage,
    Missing,
    Phrases,
    SheetName,
    Text,
    parse_kinds,
)

app = typer.Typer()
Embeddings = Annotated[
    Path | None, typer.Option(metavar="FILE", help=".npy, Parquet, JSON Lines or CSV, with ids or in order.")
]
Queries = Annotated[Path | None, typer.Option(metavar="FILE", help="Searches: one on each line of a .txt, or a table.")]
Output = Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help=".npy, or .parquet or .jsonl with ids.")]


@app.command()
def protect(
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="CSV, TSV, Excel, Parquet or gzipped text.")],
    max_advantage: Annotated[float, typer.Option(metavar="X", help="The limit on any attack's advantage, 0 to 1.")],
    output: Output,
    embeddings: Embeddings = None,
    sensitive: Annotated[Columns, typer.Option(metavar="COL", help="A column that must stay secret.")] = None,
    text: Text = None,
    encoder: Encoder = None,
    identifiers: Identifiers = None,
    phrases: Phrases = None,
    queries: Queries = None,
    target: Annotated[str | None, typer.Option(metavar="COL", help="What the embeddings must still predict.")] = None,
    known: Annotated[Columns, typer.Option(metavar="COL", help="A column that the attacker knows.")] = None,
    max_linkage: MaxLinkage = None,
    report: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Write a report.")] = None,
    settings: Settings = None,
    device: Device = None,
    kinds: Kinds = None,
    encoding: Encoding = "utf-8",
    sheet: SheetName = None,
    decimal: Decimal = None,
    dates: Dates = None,
    missing: Missing = None,
    id_column: Id = None,
    as_json: AsJson = False,
    force: Force = False,
) -> None:
    """Write the most useful release of your embeddings that meets a limit, and a transform for later rows.

    If no useful release meets it, nothing is written and the exit status is 1.

    \b
    Examples:
      leaklab protect notes.csv --text note --encoder minilm --identifier name --max-advantage 0.3 -o notes.parquet
      leaklab protect people.csv --embeddings people.npy --sensitive race --target income \\
        --max-advantage 0.2 -o protected.npy --report report.html
    """
    from ..data.own.release import transform_path
    from ..data.own.sheet import Reading

    chosen = given(device=device) | parse_settings(settings or [])
    question = Question(STUDY, target, sensitive or (), known or (), embeddings, settings=chosen, queries=queries)
    question = about_text(question, text, encoder, identifiers, phrases)
    reading = Reading(encoding, sheet, decimal, dates, parse_kinds(kinds), missing, id_column)
    with terminal.progress_bar() as progress:
        found = release(table, question, reading, Goal(max_advantage, max_linkage), output, report, progress, force)
    print(*map(as_text, scene_of(found.result).notes()), sep="\n", file=sys.stderr)
    if as_json:
        print(json.dumps(shown.as_json(found)))
    else:
        if found.candidates:
            terminal.print_lines(shown.lines(found.candidates))
        print(*map(plain, shown.as_json(found, spelled=True)["finding"]), sep="\n")
    if report:
        print(f"The report is in {report}", file=sys.stderr)
    if not found.met:
        raise typer.Exit(TOO_MUCH)
    print(f"The embeddings are in {output}, and their transform is in {transform_path(output)}", file=sys.stderr)


@app.command()
def transform(
    saved: Annotated[Path, typer.Argument(metavar="TRANSFORM", help="The .safetensors file that `protect` wrote.")],
    output: Output,
    embeddings: Embeddings = None,
    notes: Annotated[Path | None, typer.Option(metavar="TABLE", help="Later notes, with the same columns.")] = None,
    queries: Queries = None,
    id_column: Id = None,
    encoding: Encoding = "utf-8",
    force: Force = False,
) -> None:
    """Protect new rows or notes as `protect` did the earlier ones, or embed queries with which to search those notes.

    \b
    Examples:
      leaklab transform protected.transform.safetensors --embeddings today.npy -o today-protected.npy
      leaklab transform notes.transform.safetensors --notes today.csv -o today.parquet
    """
    from ..data.own.embeddings import read_embeddings
    from ..data.own.ids import is_named
    from ..data.own.large import open_embeddings
    from ..data.own.release import SUFFIXES, id_of_release, write_later_rows
    from ..workflows.notes import check_format

    if len(sources := [each for each in (embeddings, notes, queries) if each]) != 1:
        raise LeaklabError("Give one of --embeddings, --notes and --queries.")
    claimed = claim(output, "transform", *SUFFIXES, force=force, inputs=[saved, *sources])
    defence = Transform.load(saved)
    if notes:
        written = later_notes(defence, notes, encoding)
        check_format(output, written.layout.ids is not None and "chunk" in written.layout.ids)
        found, pieces, said = written.layout, written.pieces(), written.notes
    elif queries:
        found = read_embeddings(embed_queries(defence, queries))
        pieces, said = iter(found.pieces()), []
    else:
        found = open_embeddings(embeddings, id_column or id_of_release(saved))
        if id_column and not is_named(found.person, id_column):
            raise LeaklabError(f"{found.name} has no column {id_column!r}; name its column of ids, or leave out --id.")
        pieces, said = map(defence, found.pieces()), found.notes
    write_later_rows(claimed, found, pieces)
    print(*map(as_text, said), f"The embeddings are in {output}", sep="\n", file=sys.stderr)
