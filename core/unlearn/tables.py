"""This module draws tables of `unlearn` results."""

from collections.abc import Iterator, Sequence

from ..results import Result
from ..results.collection import ResultCollection
from ..views.claims import published
from ..views.html import Cell, Html, icon, measured, table, tag
from ..views.words import percent, value
from . import text
from .claims import STAND_IN, title, view_of
from .parts import LABELS, TITLES
from .text import Verdict, View

FIDELITY = {"f1": "F1", "tpr": "Recall (TPR)", "ppv": "Precision (PPV)", "auc": "AUC"}
LOOKS = {"good": "check", "bad": "priority_high", "": "remove"}


def _name(method: str) -> Html:
    return tag("span", "ll-name", tag("i", "", style=f"background:{LABELS[method].colour}"), TITLES[method])


def _verdict(verdict: Verdict | None) -> Cell:
    if verdict is None:
        return None
    badge = tag("span", f"ll-badge ll-{verdict.tone}", icon(LOOKS[verdict.tone]), verdict.word)
    return tag("span", "ll-verdict", badge, " ", tag("small", "", verdict.figure))


def _models(view: View) -> tuple[str, ...]:
    return ("retrain", "original", *view.methods)


def scorecard(view: View) -> Html:
    """Draw the three measures, each as a computed verdict and the figure behind it."""
    measures = (text.fidelity, text.forgetting, text.efficiency)
    lines = [(_name(method), *(_verdict(measure(view, method)) for measure in measures)) for method in _models(view)]
    constant = (_name("constant"), _verdict(text.fidelity(view, "constant")), None, None)
    return table(("Method", "Still useful?", "Did it forget?", "At what cost?"), [*lines, constant], "ll-scorecard")


def short_scorecard(view: View) -> Html:
    shown = [
        method for method in _models(view) if method in ("retrain", "original", "exact", "newton", "gradient_ascent")
    ]
    lines = [
        (_name(method), _verdict(text.fidelity(view, method)), _verdict(text.forgetting(view, method)))
        for method in shown
    ]
    return table(("Method", "Still useful?", "Did it forget?"), lines, "ll-scorecard")


def _runs(view: View, method: str) -> Html:
    """Draw each seed's F1 as a dot."""
    runs, mean = view.rows("f1", method, by_seed=True), view.score("f1", method)
    marks = [tag("i", "", style=f"left:{row.value:.1%}") for row in runs] + [
        tag("b", "", style=f"left:{mean.value:.1%}")
    ]
    about = f"F1 of each run: {', '.join(map(value, runs))}"
    return tag(
        "div", "ll-runs", *marks, style=f"color:{LABELS[method].colour}", role="img", aria_label=about, title=about
    )


def quality_table(view: View) -> Html:
    lines: Iterator[tuple[Cell, ...]] = (
        (_name(method), _runs(view, method), *(view.score(metric, method) for metric in FIDELITY))
        for method in (*_models(view), "constant")
    )
    return table(("Method", "F1 of each run, from 0 to 1", *FIDELITY.values()), lines)


def forgetting_table(view: View) -> Html:
    metrics = {"residual": "Gap, forgotten rows", "test_residual": "Gap, test rows"}
    if view.find("canary_auc", "original"):
        metrics |= {"membership_auc": "AUC, ordinary", "canary_auc": "AUC, planted"}
    lines: Iterator[tuple[Cell, ...]] = (
        (_name(method), *(view.score(metric, method) for metric in metrics)) for method in _models(view)
    )
    return table(("Method", *metrics.values()), lines, "ll-stacked")


def cost_table(view: View) -> Html:
    def line(method: str) -> tuple[Cell, ...]:
        steps = sorted({row.value for row in view.rows("step_size", method, by_seed=True)} - {0})
        idle = (
            f"{view.runs('did_nothing', method)} of {view.spec.repeats}" if view.find("did_nothing", method) else None
        )
        chosen = (idle, ", ".join(f"{step:.2g}" for step in steps)) if tuned else ()
        refitted = [view.score("refitted", method)] if forest else []
        return _name(method), view.score("rounds", method), *text.cost(view, method), *refitted, *chosen

    tuned, forest = bool(view.result.select("did_nothing")), view.spec.model == "forest"
    more = ["Trees refitted"] if forest else []
    if tuned:
        more += ["Runs that did nothing", "Step sizes chosen"]
    return table(("Method", "Rounds to settle", "Sent", "Computing", *more), map(line, ("retrain", *view.methods)))


def proxy_table(result: Result) -> Html:
    def line(column: str) -> tuple[Cell, ...]:
        read, guess, advantage = text.proxy(result, column)
        return (
            column,
            "Share right" if read.metric == "accuracy" else "Error, as a share of the range",
            read,
            guess,
            advantage,
        )

    headings = ("Forgotten column", "Measure", "From the other columns", "A guess", "Error removed")
    return table(headings, map(line, text.positions(result)))


def _beside(view: View | None, metric: str, method: str, theirs: Sequence[float] | None) -> Cell:
    ours = measured(view.score(metric, method)) if view else "Not run"
    note = f"published {theirs[0]:.3f} ± {theirs[1]:.3f}" if theirs else ""
    return tag("span", "", ours, tag("small", "ll-note", note))


def paper_table(results: ResultCollection, number: int, metric: str) -> Html:
    """Draw one of the paper's four tables, with our untuned figure above each published one."""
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
