"""Two results of one study, side by side."""

from ..answers.words import NAMES, setting_text
from ..specs import Result, Row
from .html import Cell, Html, table, tag

Place = tuple[str, tuple[tuple[str, object], ...]]


def settings_that_differ(first: Result, second: Result) -> Html | None:
    ours, theirs = first.spec.identity(), second.spec.identity()
    lines = [
        (tag("code", "", name), setting_text(ours[name]), setting_text(theirs[name]))
        for name in ours
        if ours[name] != theirs[name]
    ]
    return table(("Setting", "A", "B"), lines) if lines else None


def _by_place(result: Result, metric: str) -> dict[Place, Row]:
    return {(metric, tuple(sorted(row.at.items()))): row for row in result.select(metric)}


def shared_metrics(first: Result, second: Result) -> list[str]:
    """Those measured at the same place in both, in the order of the first one's rows."""
    metrics = dict.fromkeys(row.metric for row in first.rows)
    return [metric for metric in metrics if _by_place(first, metric).keys() & _by_place(second, metric).keys()]


def scores(first: Result, second: Result, metric: str) -> Html:
    theirs = _by_place(second, metric)
    lines = (_line(row, theirs[place]) for place, row in _by_place(first, metric).items() if place in theirs)
    return table(("Where", "A", "B", "Beyond both intervals"), lines)


def _line(ours: Row, theirs: Row) -> tuple[Cell, ...]:
    def named(name: str, at: object) -> str:
        if name in ("attribute", "column"):
            return str(at)
        return NAMES.get(str(at)) or f"{'K' if name == 'k' else name} {setting_text(at)}"

    higher = "A is higher" if ours.exceeds(theirs) else "B is higher" if theirs.exceeds(ours) else None
    return " · ".join(named(*each) for each in ours.at.items()) or "The whole run", ours, theirs, higher
