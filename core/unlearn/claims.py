"""This module judges the unlearning paper's claims, on its logistic regression and its forest."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ..data.catalogue import DATASETS
from ..results.collection import ResultCollection
from ..views.claims import Claim, judge, present, published, shown_in, untested
from ..views.words import listed, percent, value
from .spec import USEFUL_MARGIN, spec_of
from .verdicts import cost_of_standard
from .view import View, positions, usual_position

GRADIENT = ("gradient_difference", "kl", "gradient_ascent")
STAND_IN = "credit"  # for the paper's private table
UNSTATED = "The paper states no step size or number of rounds, so ours may differ."


def title(dataset: str) -> str:
    return f"{DATASETS[dataset].title} (stand-in)" if dataset == STAND_IN else DATASETS[dataset].title


def view_of(
    results: ResultCollection, dataset: str, forget: str, model: str = "logistic", rate: float | None = None
) -> View | None:
    """Return the paper's case: its rate unless another is given, or the table's first column."""
    rate = (rate or published("unlearn")["rate"]) if forget == "rows" else None
    for result in results.each(dataset=dataset, model=model, forget=forget):
        current = model == "forest" or result.select("reached")  # Before revision 3, gradient methods ran otherwise.
        if current and not spec_of(result).methods and (rate is None or rate in positions(result)):
            return View(result, rate or usual_position(result))
    return None


def claims(results: ResultCollection) -> list[Claim]:
    paper = published("unlearn")
    rows, columns = (
        present(view_of(results, name, forget) for name in paper[table])
        for table, forget in (("table3", "rows"), ("table1", "columns"))
    )
    rates = present(view_of(results, STAND_IN, "rows", rate=float(rate)) for rate in paper["table4"])
    forests = present(
        view_of(results, name, forget, "forest") for name in paper["table1"] for forget in ("rows", "columns")
    )
    return [
        _level("Gradient difference keeps the F1 of retraining.", rows, "gradient_difference"),
        _level("KL minimisation is competitive too.", rows, "kl"),
        _mostly("Gradient ascent is the worst of the three, and wrecks the model.", rows, _ascent_wrecks),
        _mostly("Gradient difference has the best F1 of the three at 5, 10 and 20%.", rates, _difference_leads, _rate),
        _quicker("Gradient difference needs fewer rounds than retraining.", rows, "gradient_difference"),
        _level("After a column is forgotten, fine-tuning keeps the F1 of retraining.", columns, "finetune"),
        _quicker("Fine-tuning needs fewer rounds than retraining.", columns, "finetune"),
        _residual(columns),
        _exact(forests),
        _faster_than_trees(results, rows),
    ]


def _table(view: View) -> str:
    return title(view.spec.dataset)


def _rate(view: View) -> str:
    return f"{_table(view)} at {percent(view.at['rate'])}"


def _mostly(
    text: str,
    views: Sequence[View],
    test: Callable[[View], tuple[bool, str]],
    name: Callable[[View], str] = _table,
    tab: str = "Model quality",
) -> Claim:
    """Call the claim reproduced if the test holds in more than half of the cases."""
    if not views:
        return untested(text)
    outcomes = [test(view) for view in views]
    held = sum(holds for holds, _ in outcomes)
    each = "; ".join(f"{name(view)} {figures}" for view, (_, figures) in zip(views, outcomes, strict=True))
    claim = judge(text, held > len(views) / 2, f"It holds in {held} of {len(views)}: {each}.", UNSTATED)
    return shown_in(tab, [claim], views[0].result)[0]


def _against(view: View, metric: str, method: str, other: str = "retrain") -> str:
    return f"{value(view.score(metric, method))} against {value(view.score(metric, other))}"


def _level(text: str, views: Sequence[View], method: str) -> Claim:
    def test(view: View) -> tuple[bool, str]:
        level = view.score("f1", method).value >= view.score("f1", "retrain").value - USEFUL_MARGIN
        return level and not view.collapses(method), _against(view, "f1", method)

    return _mostly(text, views, test)


def _quicker(text: str, views: Sequence[View], method: str) -> Claim:
    """Both are counted until they meet the one standard, so the cap on rounds has no part in the verdict."""

    def test(view: View) -> tuple[bool, str]:
        ours, theirs = (cost_of_standard(view, each) for each in (method, "retrain"))
        if ours is None or theirs is None:
            return False, f"meets it in {view.runs('reached', method)} of {view.spec.repeats} runs"
        return ours < theirs, f"{ours:.1f} against {theirs:.1f}"

    claim, already = (
        _mostly(text, views, test, tab="Cost"),
        sum(bool(cost_of_standard(view, "original") == 0) for view in views),
    )
    idle = f" On {already} of these tables, doing nothing meets it too." if already else ""
    return replace(claim, evidence=f"{claim.evidence} These are rounds to our standard.{idle}") if views else claim


def _ascent_wrecks(view: View) -> tuple[bool, str]:
    worst = min(GRADIENT, key=lambda method: view.score("f1", method).value) == "gradient_ascent"
    collapses = f"collapses in {view.collapses('gradient_ascent')} of {view.spec.repeats} runs"
    return worst and view.collapses("gradient_ascent") > 0, collapses if worst else f"{collapses}, but is not the worst"


def _difference_leads(view: View) -> tuple[bool, str]:
    rival = max(GRADIENT[1:], key=lambda method: view.score("f1", method).value)
    leads = view.score("f1", GRADIENT[0]).value > view.score("f1", rival).value and not view.collapses(GRADIENT[0])
    return leads, _against(view, "f1", GRADIENT[0], rival)


def _residual(views: Sequence[View]) -> Claim:
    ours = listed([f"{view.score('residual', 'finetune').value:.3f}" for view in views])
    evidence = f"The paper does not define its norm. Our root mean square: {ours or 'not run'}."
    return Claim("Fine-tuning's residual from retraining is 0.11 to 0.24 (Table 2).", "Not tested", evidence)


def _exact(views: Sequence[View]) -> Claim:
    text = "Tree models unlearn exactly."
    if not views:
        return untested(text)
    exact = sum(not any(row.value for row in view.result.select("test_residual", method="exact")) for view in views)
    full = [view.score("refitted", "exact").value for view in views if view.spec.forget == "rows"]
    price = f" At 5% of the rows it refits {min(full):.0%} to {max(full):.0%} of the trees." if full else ""
    claim = judge(text, exact == len(views), f"The gap to retraining is 0 in {exact} of {len(views)} results.{price}")
    return shown_in("Forgetting", [claim], views[0].result)[0]


def _faster_than_trees(results: ResultCollection, views: Sequence[View]) -> Claim:
    forests = {view.spec.dataset: view_of(results, view.spec.dataset, "rows", "forest") for view in views}

    def test(view: View) -> tuple[bool, str]:
        forest = forests[view.spec.dataset]
        assert forest
        ours, trees = view.detail("seconds", GRADIENT[0]), forest.detail("seconds", "exact")
        return ours < trees, f"{1000 * ours:.1f} ms against {1000 * trees:.1f} ms"

    measured = [view for view in views if forests[view.spec.dataset]]
    return _mostly("Gradient methods take less computing than refitting trees.", measured, test, tab="Cost")
