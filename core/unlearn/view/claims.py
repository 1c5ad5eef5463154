"""This module judges the unlearning paper's claims, on its logistic regression and its forest."""

from collections.abc import Callable, Mapping, Sequence

from ...data.catalogue import DATASETS
from ...results import Row
from ...results.collection import ResultCollection
from ...views.claims import Claim, judge, present, published, shown_in, untested
from ...views.words import percent
from ..details import federation_of
from ..parts import TITLES
from ..spec import USEFUL_MARGIN, spec_of
from .case import View, positions, usual_position
from .sentences import method_name
from .verdicts import FOUND, fidelity, forgetting, shortest_retraining, work, works

GRADIENT = ("gradient_difference", "kl", "gradient_ascent")
STAND_IN = "credit"  # for the paper's private table
UNSTATED = "The paper states no step size or number of rounds, so ours may differ."
Outcome = tuple[bool, Mapping[str, Row | str]]  # It says whether a claim holds in one case, and by which figures.
Test = Callable[[View], Outcome]


def title(dataset: str) -> str:
    return f"{DATASETS[dataset].title} (stand-in)" if dataset == STAND_IN else DATASETS[dataset].title


def view_of(
    results: ResultCollection, dataset: str, forget: str, model: str = "logistic", rate: float | None = None
) -> View | None:
    """Return the paper's case: its rate unless another is given, or the table's first column."""
    rate = (rate or published("unlearn")["rate"]) if forget == "rows" else None
    for result in results.each(dataset=dataset, model=model, forget=forget):
        comparable = federation_of(result).comparable and not spec_of(result).methods
        if comparable and (rate is None or rate in positions(result)):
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
        _level("The paper's favourite shortcut keeps the model as useful as retraining does.", rows, GRADIENT[0]),
        _level("A second shortcut, which holds the other answers steady, does so too.", rows, "kl"),
        _ascent_wrecks("Simply training backwards is the worst of the three shortcuts, and wrecks the model.", rows),
        _difference_leads("The favourite shortcut is the best of the three, however many people withdraw.", rates),
        _quicker("The favourite shortcut needs fewer rounds than retraining.", rows, GRADIENT[0]),
        _level("After a column is removed, training on keeps the model as useful as retraining.", columns, "finetune"),
        _quicker("Training on needs fewer rounds than retraining.", columns, "finetune"),
        _residual(columns),
        _exact(forests),
        _faster_than_trees(results, rows),
    ]


def _name(view: View) -> str:
    case = percent(view.at["rate"]) if view.spec.forget == "rows" else "one column"
    return f"{title(view.spec.dataset)}, {case}"


def _mostly(
    text: str, measure: str, views: Sequence[View], test: Test, method: str, tab: str = "Model quality"
) -> Claim:
    """Call the claim reproduced if the test holds in more than half of the cases. It opens on one that agrees."""
    if not views:
        return untested(text)
    outcomes = [test(view) for view in views]
    held = sum(holds for holds, _ in outcomes)
    claim = judge(text, held > len(views) / 2, f"{measure} It holds in {held} of {len(views)} cases.", UNSTATED)
    figures = {
        _name(view): {**cells, "Holds?": "Yes" if holds else "No"}
        for view, (holds, cells) in zip(views, outcomes, strict=True)
    }
    agreeing = next(view for view, (holds, _) in zip(views, outcomes, strict=True) if holds == (held > len(views) / 2))
    return _opening_on(agreeing, claim.showing(figures), method, tab)


def _opening_on(view: View, claim: Claim, method: str, tab: str) -> Claim:
    return shown_in(tab, [claim], view.result, method=method, **view.at)[0]


def _scores(view: View, metric: str, *methods: str) -> dict[str, Row | str]:
    return {TITLES[method]: view.score(metric, method) for method in methods}


def _level(text: str, views: Sequence[View], method: str) -> Claim:
    def test(view: View) -> Outcome:
        level = view.score("f1", method).value >= view.score("f1", "retrain").value - USEFUL_MARGIN
        return level and not view.runs("collapsed", method), _scores(view, "f1", method, "retrain")

    measure = f"{TITLES[method]} must come within {USEFUL_MARGIN} of retraining's F1, and never collapse."
    found = sum(forgetting(view, method).word == FOUND for view in views)
    claim = _mostly(text, measure, views, test, method)
    return claim.adding(f"That is no forgetting: people are still found in {found} of them.", {}) if found else claim


def _where_it_works(text: str, measure: str, views: Sequence[View], test: Test, method: str) -> Claim:
    """Judge a claim about a method's cost. A method that fails saves nothing, so such cases are left out."""
    working = [view for view in views if works(view, method)]
    if views and not working:
        evidence = f"{TITLES[method]} works in none of the {len(views)} cases, so it has no cost to compare."
        figures = {
            _name(view): {"Did it forget?": forgetting(view, method).word, "Still useful?": fidelity(view, method).word}
            for view in views
        }
        return _opening_on(views[0], Claim(text, "Not tested", evidence, figures), method, "Scorecard")
    counted = f"Only the {len(working)} of {len(views)} cases in which {method_name(method)} works count."
    return _mostly(text, f"{measure} {counted}", working, test, method, "Cost")


def _quicker(text: str, views: Sequence[View], method: str) -> Claim:
    def test(view: View) -> Outcome:
        ours, theirs = work(view, method), shortest_retraining(view, method)
        return ours < theirs, {TITLES[method]: str(ours), "Shortest retraining": str(theirs)}

    measure = "We count its rounds against those of the shortest retraining that is as good."
    return _where_it_works(text, measure, views, test, method)


def _ascent_wrecks(text: str, views: Sequence[View]) -> Claim:
    def test(view: View) -> Outcome:
        worst = min(GRADIENT, key=lambda method: view.score("f1", method).value) == GRADIENT[-1]
        collapses = view.runs("collapsed", GRADIENT[-1])
        cells = _scores(view, "f1", *GRADIENT[::-1]) | {"Collapses": f"{collapses} of {view.spec.repeats}"}
        return worst and collapses > 0, cells

    measure = "Gradient ascent must have the lowest F1, and collapse in some run."
    return _mostly(text, measure, views, test, GRADIENT[-1])


def _difference_leads(text: str, views: Sequence[View]) -> Claim:
    def test(view: View) -> Outcome:
        leads = all(view.score("f1", GRADIENT[0]).value > view.score("f1", rival).value for rival in GRADIENT[1:])
        return leads and not view.runs("collapsed", GRADIENT[0]), _scores(view, "f1", *GRADIENT)

    measure = "Gradient difference must have the highest F1, and never collapse."
    return _mostly(text, measure, views, test, GRADIENT[0])


def _residual(views: Sequence[View]) -> Claim:
    text = "The model that was trained on ends 0.11 to 0.24 away from the retrained one."
    if not views:
        return untested(text)
    evidence = "The paper does not define the norm of its Table 2. Our residual is a root mean square."
    figures = {_name(view): _scores(view, "residual", "finetune") for view in views}
    return _opening_on(views[0], Claim(text, "Not tested", evidence, figures), "finetune", "Forgetting")


def _exact(views: Sequence[View]) -> Claim:
    text = "A model made of decision trees can forget exactly."
    if not views:
        return untested(text)
    exact = sum(not any(row.value for row in view.result.select("test_residual", method="exact")) for view in views)
    full = [view.score("refitted", "exact").value for view in views if view.spec.forget == "rows"]
    price = f" For random people, it refits at least {min(full):.0%} of the trees." if full else ""
    claim = judge(text, exact == len(views), f"The gap to retraining is 0 in {exact} of {len(views)} results.{price}")
    figures = {
        _name(view): {"Gap": view.score("test_residual", "exact"), "Trees refitted": view.score("refitted", "exact")}
        for view in views
    }
    return _opening_on(views[0], claim.showing(figures), "exact", "Forgetting")


def _faster_than_trees(results: ResultCollection, views: Sequence[View]) -> Claim:
    forests = {view.spec.dataset: view_of(results, view.spec.dataset, "rows", "forest") for view in views}

    def test(view: View) -> Outcome:
        forest = forests[view.spec.dataset]
        assert forest
        ours, trees = view.seconds(GRADIENT[0]), forest.seconds("exact")
        return ours < trees, {TITLES[GRADIENT[0]]: f"{1000 * ours:,.1f} ms", "Trees": f"{1000 * trees:,.1f} ms"}

    measured = [view for view in views if forests[view.spec.dataset]]
    text, measure = "The shortcuts take less computing than growing the trees again.", "We compare one model's time."
    return _where_it_works(text, measure, measured, test, GRADIENT[0])
