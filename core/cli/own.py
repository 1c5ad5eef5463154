"""This module defines commands for a user's own data. They import pandas only when they run."""

import json
import sys
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Annotated

import typer

from ..base.errors import LeaklabError
from ..base.outputs import claim
from ..base.passing import Goal
from ..base.settings import parse_settings
from ..contract.auditing import Question
from ..data.own.remarks import as_text
from ..reports.commands import limit_options, options, repeat
from ..results import Result
from ..results.result import to_csv
from ..studies import scene_of, studies_taking
from ..views.ruling import on_record, sentences
from ..views.scene import Decision
from ..views.words import plain
from ..workflows import audit as api
from ..workflows.arguments import about_text
from . import terminal
from .options import AsJson, Device, Force, Preset, Settings, given
from .results import write_report

app = typer.Typer()
TOO_MUCH = 1  # exit status
TAKING = {kind: " or ".join(study.name for study in studies_taking(kind)) for kind in ("table", "images", "texts")}
STUDY_HELP = "{table} for a table; {images} for images; {texts} for text.".format_map(TAKING)

Columns = list[str] | None
Kinds = Annotated[Columns, typer.Option("--kind", metavar="COL=KIND", help="numeric, categorical, date or ignored.")]
Encoding = Annotated[str, typer.Option(metavar="NAME", help="The text's encoding, such as cp1252.")]
SheetName = Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of a workbook.")]
Decimal = Annotated[str | None, typer.Option(metavar="MARK", help="The decimal mark, where the file leaves it open.")]
Dates = Annotated[str | None, typer.Option(metavar="ORDER", help="dmy or mdy, where the file leaves it open.")]
Missing = Annotated[
    list[str] | None,
    typer.Option(metavar="TEXT", help='A spelling of missing, in place of the usual ones; "" for none.'),
]
Id = Annotated[str | None, typer.Option("--id", metavar="COL", help="The column that says whose row it is.")]
Text = Annotated[str | None, typer.Option(metavar="COL", help="A column of free text, which is then audited as text.")]
Encoder = Annotated[
    str | None, typer.Option(metavar="MODEL", help="What embeds the text: minilm, e5-small, a hub name or a folder.")
]
Identifiers = Annotated[
    Columns, typer.Option("--identifier", metavar="COL", help="A column of names or numbers that a text may hold.")
]
Phrases = Annotated[Columns, typer.Option("--phrase", metavar="TEXT", help="Words that must not be found in a text.")]
MaxLinkage = Annotated[
    float | None, typer.Option(metavar="X", help="The limit on the share of people found; else --max-advantage is.")
]
MISSING_HINT = '--missing TEXT names the spellings of missing, and --missing "" keeps every one as a value.'


@app.command()
def inspect(
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="CSV, TSV, Excel, Parquet or gzipped text.")],
    kinds: Kinds = None,
    encoding: Encoding = "utf-8",
    sheet: SheetName = None,
    decimal: Decimal = None,
    dates: Dates = None,
    missing: Missing = None,
    id_column: Id = None,
    as_json: AsJson = False,
) -> None:
    """Show how a table is read: each column's kind and missing cells.

    Example: leaklab inspect people.csv
    """
    from ..data.own.limits import read_file
    from ..data.own.sheet import Reading, read_sheet

    found = read_sheet(
        read_file(table), Reading(encoding, sheet, decimal, dates, parse_kinds(kinds), missing, id_column)
    )
    if as_json:
        print(json.dumps({"rows": found.rows, "columns": [each.summary() for each in found.fields]}))
        _tell(f"{each.name}: {each.remark}" for each in found.fields if each.remark)
    else:
        terminal.print_sheet(found.rows, [(*each.summary().values(), each.remark) for each in found.fields])
    _tell([*found.notes, *(str(each.doubt) for each in found.fields if each.doubt)])
    _hint(missing, (each.remark for each in found.fields))


def _tell(notes: Iterable[str]) -> None:
    for note in notes:
        print(note, file=sys.stderr)


def _hint(missing: list[str] | None, notes: Iterable[str]) -> None:
    from ..data.own.fields import COUNTS_AS_MISSING

    if missing is None and any(COUNTS_AS_MISSING in note for note in notes):
        _tell([MISSING_HINT])


@app.command()
def audit(
    data: Annotated[Path, typer.Argument(metavar="DATA", help="A table, or a folder or zip of images.")],
    target: Annotated[str | None, typer.Option(metavar="COL", help="The column that the model predicts.")] = None,
    sensitive: Annotated[
        Columns, typer.Option(metavar="COL", help="A column that must stay secret; else three are chosen.")
    ] = None,
    known: Annotated[Columns, typer.Option(metavar="COL", help="A column that the attacker knows.")] = None,
    embeddings: Annotated[
        Path | None, typer.Option(metavar="FILE", help=".npy, Parquet, JSON Lines or CSV, with ids or in order.")
    ] = None,
    text: Text = None,
    encoder: Encoder = None,
    identifiers: Identifiers = None,
    phrases: Phrases = None,
    study: Annotated[str | None, typer.Option(metavar="NAME", help=STUDY_HELP)] = None,
    defences: Annotated[bool, typer.Option("--defences", help="Also try defences, and measure their cost.")] = False,
    max_advantage: Annotated[
        float | None, typer.Option(metavar="X", help="Exit 1 unless tests show every advantage (0 to 1) under this.")
    ] = None,
    max_linkage: MaxLinkage = None,
    report: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Write a report.")] = None,
    preset: Preset = None,
    settings: Settings = None,
    device: Device = None,
    kinds: Kinds = None,
    encoding: Encoding = "utf-8",
    sheet: SheetName = None,
    decimal: Decimal = None,
    dates: Dates = None,
    missing: Missing = None,
    id_column: Id = None,
    classes: Annotated[
        str | None, typer.Option(metavar="LEVEL", help="outer or inner, where images lie in folders within folders.")
    ] = None,
    as_json: AsJson = False,
    risks: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Write each attacked person's risk.")] = None,
    network: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="One of ours, timm's or torchvision's; for text, a language model."),
    ] = None,
    weights: Annotated[str | None, typer.Option(metavar="FILE", help="That network's safetensors file.")] = None,
    cuts: Annotated[Columns, typer.Option(metavar="LAYER", help="A layer after which that network is cut.")] = None,
    force: Force = False,
) -> None:
    """Find out what your own data gives away. It stays on this machine, and no copy of it is kept.

    \b
    Examples:
      leaklab audit people.csv --target income --report report.html
      leaklab audit people.csv --target income --sensitive race --embeddings people.npy --max-advantage 0.2
      leaklab audit notes.csv --text note --encoder minilm --identifier name --phrase diabetes
      leaklab audit photos/
      leaklab audit photos/ --network resnet50 --weights model.safetensors --cuts layer1 --cuts layer3
    """
    from ..data.own.sheet import Reading

    chosen = given(preset=preset, device=device, network=network, weights=weights) | parse_settings(settings or [])
    chosen |= ({"risks": True} if risks else {}) | ({"cuts": cuts} if cuts else {})
    study = study or api.usual_study(data, target)
    if max_linkage is not None and max_advantage is None:
        raise LeaklabError("--max-linkage needs --max-advantage beside it.")
    goal = None if max_advantage is None else Goal(max_advantage, max_linkage)
    inputs = [data, embeddings, weights and Path(weights)]
    html = report and claim(report, "audit", ".html", ".htm", force=force, inputs=inputs)
    csv = risks and claim(risks, "audit", ".csv", force=force, inputs=inputs)
    question = Question(study, target, sensitive or (), known or (), embeddings, defences, chosen)
    question = about_text(question, text, encoder, identifiers, phrases)
    reading = Reading(encoding, sheet, decimal, dates, parse_kinds(kinds), missing, id_column, classes)
    with terminal.progress_bar() as progress:
        result, ruling = api.answer(data, question, reading, progress, goal)
    _tell(map(as_text, notes := scene_of(result).notes()))
    _hint(missing, notes)
    terminal.print_json([result]) if as_json else terminal.print_finding(result)
    _tell(map(plain, sentences(ruling) if ruling else ()))
    if csv:
        csv.write(to_csv(scene_of(result).per_person()).encode(), private=True)
    if html:
        write_report([result], html, decision=_decision(result, goal) if goal else None)
    if ruling and not ruling.passed:
        raise typer.Exit(TOO_MUCH)


def _decision(result: Result, goal: Goal) -> Decision:
    """Rule again for the report, in which no value is spelled."""
    ruling, command = api.judge(result, **vars(goal)), " ".join([repeat(result), *options(limit_options(goal))])
    return Decision(sentences(ruling), on_record(goal, ruling.passed), repeat=command)


def parse_kinds(pairs: Columns) -> dict[Hashable, str]:
    for pair in (pair for pair in pairs or () if "=" not in pair):
        raise LeaklabError(f"--kind needs a column and a kind, as in {pair}=categorical.")
    return {name: kind.strip() for name, _, kind in (pair.rpartition("=") for pair in pairs or ())}
