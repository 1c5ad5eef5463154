"""This module draws tables of `unlearn` results."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from ...results import Result
from ...results.collection import ResultCollection
from ...views.claims import published
from ...views.html import Cell, Html, icon, measured, table, tag
from ...views.words import byte_count, percent, value
from ..parts import ORDINARY, TITLES, label_of
from . import sentences, verdicts
from .case import View, positions
from .claims import STAND_IN, title, view_of
from .verdicts import Verdict

FIDELITY = {
    "balanced_accuracy": "Right answers",
    "f1": "F1",
    "tpr": "Recall (TPR)",
    "ppv": "Precision (PPV)",
    "auc": "AUC",
}
LOOKS = {"good": "check", "bad": "priority_high", "": "remove"}


def _name(method: str) -> Html:
    return tag("span", "ll-name", tag("i", "", style=f"background:{label_of(method).colour}"), label_of(method).title)


def _verdict(verdict: Verdict | None) -> Cell:
    if verdict is None:
        return None
    badge = tag("span", f"ll-badge ll-{verdict.tone}", icon(LOOKS[verdict.tone]), verdict.word)
    return tag("span", "ll-verdict", badge, " ", tag("small", "", verdict.figure))


def scorecard(view: View) -> Html:
    """Draw each verdict with the figure behind it. Every attack has a column of its own."""
    measures: dict[str, Callable[[View, str], Verdict | None]] = {"Still useful?": verdicts.fidelity}
    measures |= {f"Attack on {audit.title.lower()}": partial(verdicts.by_audit, audit=audit) for audit in view.audits}
    if not view.audits:
        measures["Did it forget?"] = verdicts.forgetting
    if view.find("reached", "retrain"):
        measures["Cost, against retraining"] = verdicts.efficiency
    lines = [
        (_name(method), *(_verdict(measure(view, method)) for measure in measures.values())) for method in view.models
    ]
    return table(("Method", *measures), lines, "ll-scorecard")


def _runs(view: View, method: str) -> Html:
    """Draw each seed's F1 as a dot."""
    runs, mean = view.rows("f1", method, by_seed=True), view.score("f1", method)
    marks = [tag("i", "", style=f"left:{row.value:.1%}") for row in runs] + [
        tag("b", "", style=f"left:{mean.value:.1%}")
    ]
    about = f"F1 of each run: {', '.join(map(value, runs))}"
    return tag(
        "div", "ll-runs", *marks, style=f"color:{label_of(method).colour}", role="img", aria_label=about, title=about
    )


def quality_table(view: View) -> Html:
    metrics = {metric: name for metric, name in FIDELITY.items() if view.find(metric, "original")}
    dots = {"F1 of each run, from 0 to 1": _runs} if view.rows("f1", "original", by_seed=True) else {}
    lines: Iterator[tuple[Cell, ...]] = (
        (_name(method), *(draw(view, method) for draw in dots.values()), *(view.find(each, method) for each in metrics))
        for method in (*view.models, "constant")
        if method != "constant" or view.find("f1", method)
    )
    return table(("Method", *dots, *metrics.values()), lines)


def forgetting_table(view: View) -> Html:
    metrics = {
        "confidence": "Confidence in the forgotten",
        "residual": "Gap, forgotten rows",
        "test_residual": "Gap, test rows",
    }
    metrics[ORDINARY.named] = "Named with confidence"
    for audit in view.audits:
        metrics |= {audit.name: f"AUC, {audit.title.lower()}", audit.control: "Its control"}
    metrics = {metric: name for metric, name in metrics.items() if view.find(metric, view.methods[0])}
    lines: Iterator[tuple[Cell, ...]] = (
        (_name(method), *(view.find(metric, method) for metric in metrics)) for method in view.models
    )
    return table(("Method", *metrics.values()), lines, "ll-stacked")


def cost_table(view: View) -> Html:
    def of_runs(metric: str) -> Callable[[str], Cell]:
        return lambda method: view.find(metric, method) and f"{view.runs(metric, method)} of {view.spec.repeats}"

    def rounds(method: str) -> Cell:
        mean = verdicts.cost_of_standard(view, method)
        return f"{mean:.1f}" if mean is not None else "Seldom met" if view.runs("reached", method) else "Never met"

    def steps(method: str) -> Cell:
        return ", ".join(
            f"{step:.2g}" for step in sorted({row.value for row in view.rows("step_size", method, by_seed=True)} - {0})
        )

    columns: dict[str, Callable[[str], Cell]] = {"Rounds to settle": partial(view.find, "rounds")}
    if view.find("reached", "retrain"):
        columns = {
            "Rounds to the standard": rounds,
            "Runs that met it": of_runs("reached"),
            "Rounds run": partial(view.find, "total_rounds"),
            "Shortest retraining as good": lambda method: str(verdicts.shortest_retraining(view, method)),
        }
    columns |= {
        "Sent": lambda method: byte_count(view.score("bytes", method).value),
        "Computing": lambda method: f"{view.seconds(method) * 1000:,.2f}\u00a0ms",
    }
    if view.spec.model == "forest":
        columns["Trees refitted"] = partial(view.find, "refitted")
    if view.tuned:
        columns |= {"Runs that did nothing": of_runs("did_nothing"), "Step sizes chosen": steps}
    lines = ((_name(method), *(cell(method) for cell in columns.values())) for method in ("retrain", *view.methods))
    return table(("Method", *columns), lines)


def proxy_table(result: Result) -> Html:
    def line(column: str) -> tuple[Cell, ...]:
        read, guess, advantage = sentences.proxy(result, column)
        return (
            column,
            "Share right" if read.metric == "accuracy" else "Error, as a share of the range",
            read,
            guess,
            advantage,
        )

    headings = ("Forgotten column", "Measure", "From the other columns", "A guess", "Error removed")
    return table(headings, map(line, positions(result)))


def _beside(view: View | None, metric: str, method: str, theirs: Sequence[float] | None) -> Cell:
    ours = measured(view.score(metric, method)) if view else "Not run"
    note = f"published {theirs[0]:.3f} ± {theirs[1]:.3f}" if theirs else ""
    return tag("span", "", ours, tag("small", "ll-note", note))


def paper_table(results: ResultCollection, number: int, metric: str) -> Html:
    """Draw one of the paper's four tables, with our figure above each published one."""
    theirs = published("unlearn")[f"table{number}"]
    if number == 2:
        views = {name: view_of(results, name, "columns") for name in theirs}
        residuals = (
            (
                title(name),
                f"{view.score('residual', 'finetune').value:.3f}" if view else "Not run",
                "{:.3f} ± {:.3f}".format(*theirs[name]),
            )
            for name, view in views.items()
        )
        return table(("Table", "Ours: root mean square", "Published: residual norm"), residuals)
    methods = [*next(iter(theirs.values()))[metric], "constant"]
    lines = []
    for case, figures in theirs.items():
        dataset, rate = (STAND_IN, float(case)) if number == 4 else (case, None)
        view = view_of(results, dataset, "columns" if number == 1 else "rows", rate=rate)
        cells = (_beside(view, metric, method, figures[metric].get(method)) for method in methods)
        lines.append((title(dataset) + (f", {percent(rate)}" if rate else ""), *cells))
    return table(("Table", *(TITLES[method] for method in methods)), lines)
