"""This module prints what the commands have to say."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import rich.progress
from rich import box
from rich.console import Console
from rich.table import Table

from ..base.progress import Report
from ..base.spec import PRESETS
from ..reports.naming import Run, differences
from ..results import Result
from ..results.store import Entry
from ..studies import make_spec, scene_of, study_named, without_records
from ..views.scene import Lines
from ..views.words import plain


def _print(title: str | None, headings: Sequence[str], lines: Iterable[Sequence[object]]) -> None:
    table = Table(*headings, title=title, box=box.SIMPLE_HEAD)
    for line in lines:
        table.add_row(*map(_cell, line))
    console = Console(markup=False, emoji=False)
    if not console.is_terminal:
        console.width = 240  # a file or a pipe has no edge to wrap at
    console.print(table)


def _cell(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_cell, value))
    return "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)


def print_result(result: Result) -> None:
    """Print the headline rows: all seeds and attributes together, at the end of training."""
    rows = [row for row in result.rows if all(row[name] is None for name in ("seed", "round", "attribute"))]
    lines = (
        (
            row.metric,
            " ".join(f"{name}={_cell(value)}" for name, value in row.at.items()),
            row.value,
            row.low,
            row.high,
            row.n,
        )
        for row in sorted(rows, key=lambda row: row.metric)
    )
    _print(result.key, ("metric", "at", "value", "low", "high", "n"), lines)


def print_lines(lines: Lines) -> None:
    _print(None, list(lines[0]), (list(line.values()) for line in lines))


def print_finding(result: Result) -> None:
    scene = scene_of(result)
    words = scene.summary()
    print(*map(plain, words.finding), sep="\n")
    for lines in filter(None, (scene.scores(), scene.defence_scores())):
        print_lines(lines)
    print(*map(plain, words.limits), f"Stored as {result.key}", sep="\n")


def print_sheet(rows: int, columns: Iterable[Sequence[object]]) -> None:
    _print(f"{rows:,} rows", ("column", "kind", "missing", "note"), columns)


def print_entries(entries: Sequence[Entry]) -> None:
    apart = differences([Run.of(entry) for entry in entries], lambda run: (run.spec.study, run.spec.dataset))
    lines = (
        (
            entry.key,
            entry.provenance.origin.measured if entry.provenance.origin else entry.spec.dataset,
            entry.spec.preset,
            entry.spec.seed,
            "bundled" if entry.bundled else "yours",
            entry.provenance.created[:10],
            ", ".join(apart[entry.key]),
        )
        for entry in entries
    )
    _print(None, ("key", "dataset", "preset", "seed", "whose", "made", "told apart by"), lines)


def print_settings(study: str) -> None:
    specs = [make_spec(study, {"preset": preset}) for preset in PRESETS]
    lines = (
        (name, *(getattr(spec, name) for spec in specs), about["source"], about["description"])
        for name, about in study_named(study).spec.model_json_schema()["properties"].items()
    )
    _print(None, ("setting", *PRESETS, "last from", "meaning"), lines)


def print_json(found: Sequence[Result]) -> None:
    print(json.dumps([without_records(result).to_json() for result in found], allow_nan=False))


@contextmanager
def progress_bar() -> Iterator[Report]:
    """Show a bar on standard error or, where that is no terminal, a line for each new step."""
    console = Console(stderr=True)
    columns = (
        rich.progress.BarColumn(),
        rich.progress.TaskProgressColumn(),
        rich.progress.TimeElapsedColumn(),
        "{task.description}",
    )
    shown = console.is_terminal
    with rich.progress.Progress(
        *columns, console=console, transient=True, redirect_stdout=False, disable=not shown
    ) as bar:
        task = bar.add_task("", total=1)

        def report(done: float, message: str) -> None:
            if not shown and message and message != bar.tasks[0].description:
                print(f"{done:4.0%} {message}", file=sys.stderr, flush=True)
            bar.update(task, completed=done, description=message or None)

        yield report
