"""Results, listings and settings as tables for a terminal."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table

from .runs.store import Entry
from .specs import PRESETS, Result, make_spec, spec_type


def _print(title: str | None, headings: Sequence[str], lines: Iterable[Sequence[object]]) -> None:
    table = Table(*headings, title=title, box=box.SIMPLE_HEAD)
    for line in lines:
        table.add_row(*map(_cell, line))
    console = Console(markup=False)
    if not console.is_terminal:
        console.width = 240  # a file or a pipe has no edge to wrap at
    console.print(table)


def _cell(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_cell, value))
    return "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)


def print_result(result: Result) -> None:
    """The headline rows: all seeds and attributes together, at the end of training."""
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


def print_entries(entries: Sequence[Entry]) -> None:
    lines = (
        (
            entry.key,
            entry.spec.dataset,
            entry.spec.preset,
            entry.spec.seed,
            "bundled" if entry.bundled else "yours",
            entry.provenance.created[:10],
        )
        for entry in entries
    )
    _print(None, ("key", "dataset", "preset", "seed", "whose", "made"), lines)


def print_settings(study: str) -> None:
    specs = [make_spec(study, {"preset": preset}) for preset in PRESETS]
    lines = (
        (name, *(getattr(spec, name) for spec in specs), about["source"], about["description"])
        for name, about in spec_type(study).model_json_schema()["properties"].items()
    )
    _print(None, ("setting", *PRESETS, "last from", "meaning"), lines)
