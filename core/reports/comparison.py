"""This module draws two results of one study, side by side."""

from collections.abc import Mapping

from ..results import Result, Row
from ..studies import STUDIES
from ..views.html import Cell, Html, table, tag
from ..views.provenance import title
from ..views.words import setting_text
from .naming import Run

BASELINES = ("guess", "known_only", "mean_image", "constant")
Place = tuple[str, tuple[tuple[str, object], ...]]


def settings_that_differ(first: Result, second: Result) -> Html | None:
    """List the settings, and of a user's own data also the files, the roles and the options for reading."""
    ours, theirs = _inputs(first), _inputs(second)
    names = [name for name in ours | theirs if ours.get(name) != theirs.get(name)]
    lines = [(tag("code", "", name), ours.get(name, "none"), theirs.get(name, "none")) for name in names]
    return table(("Setting", "A", "B"), lines) if lines else None


def _inputs(result: Result) -> dict[str, str]:
    run, settings = Run.of(result), {name: setting_text(value) for name, value in result.spec.identity().items()}
    return settings | {"dataset": title(result)} | run.arguments | run.hashes


def _by_place(result: Result, metric: str) -> dict[Place, Row]:
    return {(metric, tuple(sorted(row.at.items()))): row for row in result.select(metric)}


def shared_metrics(first: Result, second: Result) -> list[str]:
    """Return those measured at the same place in both, in the order of the first one's rows."""
    metrics = dict.fromkeys(row.metric for row in first.rows)
    return [metric for metric in metrics if _by_place(first, metric).keys() & _by_place(second, metric).keys()]


def scores(first: Result, second: Result, metric: str) -> Html:
    """List the scores with the plainest first: attacks before their baselines, and means before single attributes."""
    ours, theirs = _by_place(first, metric), _by_place(second, metric)
    shared = [place for place in ours if place in theirs]
    shared.sort(key=lambda place: [ours[place]["attribute"] is not None, ours[place]["attack"] in BASELINES])
    lines = (_line(ours[place], theirs[place], STUDIES[first.study].titles) for place in shared)
    return table(("Where", "A", "B", "Beyond both intervals"), lines)


def _line(ours: Row, theirs: Row, titles: Mapping[str, str]) -> tuple[Cell, ...]:
    def named(name: str, at: object) -> str:
        if name in ("attribute", "column"):
            return str(at)
        return titles.get(str(at)) or f"{'K =' if name == 'k' else name} {setting_text(at)}"

    higher = "A is higher" if ours.exceeds(theirs) else "B is higher" if theirs.exceeds(ours) else None
    names = sorted(ours.at, key=lambda name: (str(ours[name]) not in titles, name == "attribute"))
    return " · ".join(named(name, ours[name]) for name in names) or "The whole run", ours, theirs, higher
