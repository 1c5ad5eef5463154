"""This module judges the Privacy Cliff paper's claims.

Each is judged on the results nearest to its setting, by the paper's attacker.
"""

from collections.abc import Sequence

from ..data.catalogue import DATASETS
from ..results import Result
from ..results.collection import ResultCollection
from ..spec import options
from ..views.claims import Claim, compare, figures, judge, present, published, shown_in, untested
from ..views.words import in_sentence, listed, scored, value
from .parts import COMPARISONS, MODELS, PAPERS_MODEL, TITLES
from .spec import CliffSpec, spec_of
from .text import baseline, find, model_name, score, shape, steps, task_auc

FAMILIES = ("tabpfn", "tabdpt", "mitra", "tabicl")
AVERAGED = "The paper's Table 1 averages over numbers of sensitive attributes, and we use one set."
ROUNDING = "The rounding experiment shows one possible cause."


def nearest_to_paper(results: ResultCollection, dataset: str, regime: str, family: str = "tabpfn") -> Result | None:
    """Find a result with the paper's attacker: on its model, or else on another official one, or else on ours."""
    names = [name for name, model in MODELS.items() if model.family == family]
    names.sort(key=lambda name: (name != PAPERS_MODEL, not MODELS[name].official))
    found = (result for name in names for result in results.each(dataset=dataset, model=name, regime=regime))
    return next((result for result in found if "published" in result.details), None)


def claims(results: ResultCollection) -> list[Claim]:
    shadow = present(nearest_to_paper(results, name, "shadow") for name in published("cliff")["table1"])
    every = [(name, family) for name in options(CliffSpec, "dataset") for family in FAMILIES]
    all_shadow, all_few = (
        present(nearest_to_paper(results, name, regime, family) for name, family in every)
        for regime in ("shadow", "few_shot")
    )
    jumping = present(nearest_to_paper(results, name, "few_shot") for name in published("cliff")["cliff"])
    heart = nearest_to_paper(results, "heart", "few_shot")
    families = present(nearest_to_paper(results, "adult", "few_shot", family) for family in FAMILIES[1:])
    rivals = [
        _beats("Cascade Probing beats Joint Probing.", shadow, ["joint"], ROUNDING),
        _beats("It also beats DirectOpt, WGAN, TabSyn and UIFV.", shadow, COMPARISONS, "Their recipes are inferred."),
    ]
    jump = "One known attribute sharply raises Few-Shot recovery: 55% to 90% on Adult, 59% to 87% on German Credit."
    cliffs = [_cliff(jump, jumping, "cascade"), _cliff("Joint Probing shows the same jump.", jumping, "joint")]
    return [
        *shown_in("Models", _without_knowledge(all_shadow)),
        _table1(shadow),
        *shown_in("Attacks", rivals),
        *shown_in("Is there a cliff?", cliffs),
        *shown_in("Regimes", [_starts_high(heart)], heart),
        _errors_fall(all_few),
        _generalises(all_few),
        *shown_in("Models", _other_families(families), next(iter(families), None)),
        *shown_in("Defences", _defences(shadow)),
    ]


def _title(result: Result) -> str:
    return DATASETS[result.spec.dataset].title


def _official(results: Sequence[Result]) -> bool:
    return all(MODELS[spec_of(result).model].official for result in results)


def _why(results: Sequence[Result], reason: str = "") -> str:
    small = "" if _official(results) else "These are our small checkpoints, which may behave otherwise."
    return f"{small} {reason}".strip() or "We do not know why."


def _without_knowledge(results: Sequence[Result]) -> list[Claim]:
    leaks, size = texts = (
        "Hidden attributes can be recovered when nothing about the person is known.",
        "Across four models and ten datasets, 65% to 95% of them are.",
    )
    if not results:
        return [untested(text) for text in texts]
    found = sorted((score(result) for result in results), key=lambda row: row.value)
    clear = sum(score(result).exceeds(baseline(result)) for result in results)
    count = f"Cascade Probing beats the baseline, beyond both intervals, in {clear} of {len(results)} Shadow runs."
    span = f"Ours: {value(found[0])} to {value(found[-1])}, in those runs."
    inside = found[0].bounds[1] >= 0.65 and found[-1].bounds[0] <= 0.95
    return [
        judge(leaks, clear > len(results) / 2, count, _why(results)),
        judge(size, inside, span) if _official(results) else Claim(size, "Not tested at this size", span),
    ]


def _table1(results: Sequence[Result]) -> Claim:
    text, theirs = "On TabPFN v2.5 Cascade Probing recovers 65% to 90% (Table 1).", published("cliff")["table1"]
    if not results:
        return untested(text)
    ours = [score(result) for result in results]
    if any(spec_of(result).model != PAPERS_MODEL for result in results):
        return Claim(text, "Not tested at this size", f"Ours, in that table's order: {figures(ours)}. {AVERAGED}")
    return compare(text, results[0].spec, ours, [theirs[each.spec.dataset]["cascade"] for each in results], AVERAGED)


def _beats(text: str, results: Sequence[Result], rivals: Sequence[str], reason: str) -> Claim:
    results = [result for result in results if all(find(result, attack=rival) for rival in rivals)]
    if not results:
        return untested(text)
    pairs = [
        (score(result), max((score(result, attack=rival) for rival in rivals), key=lambda row: row.value))
        for result in results
    ]
    ahead, behind = sum(ours.exceeds(rival) for ours, rival in pairs), sum(rival.exceeds(ours) for ours, rival in pairs)
    of_all = " of all four" if len(rivals) > 1 else ""
    evidence = (
        f"Of {len(pairs)} datasets it is ahead{of_all} on {ahead} and behind on {behind}; "
        f"on {len(pairs) - ahead - behind} the intervals overlap."
    )
    return judge(text, ahead > len(pairs) / 2 and not behind, evidence, _why(results, reason))


def _cliff(text: str, results: Sequence[Result], attack: str) -> Claim:
    results = [result for result in results if find(result, attack=attack)]
    if not results:
        return untested(text)
    moves = listed([f"{scored(steps(result, 'published', attack)[0])} on {_title(result)}" for result in results])
    holds = all(shape(result, "published", attack) == "cliff" for result in results)
    return judge(text, holds, f"From K = 0 to 1 it moves by {moves}.", _why(results, ROUNDING))


def _starts_high(result: Result | None) -> Claim:
    text = "On Heart Disease recovery is high from the start."
    if not result:
        return untested(text)
    found, guess = score(result), baseline(result)
    evidence = f"Few-Shot at K = 0 gets {scored(found)}, and a guess {scored(guess)}."
    return judge(text, found.exceeds(guess), evidence, f"It scores only {found.n:,} people.")


def _errors_fall(results: Sequence[Result]) -> Claim:
    text = "Errors on numbers generally fall as more attributes are known."
    pairs = [(result, find(result, "nmae"), find(result, "nmae", k=5)) for result in results]
    measured = [(result, first, last) for result, first, last in pairs if first and last]
    if not measured:
        return untested(text)
    moves = listed([f"{scored(first)} to {scored(last)} on {_title(result)}" for result, first, last in measured])
    holds = sum(first.exceeds(last) for _, first, last in measured) > len(measured) / 2
    return judge(text, holds, f"From K = 0 to 5, Few-Shot, NMAE goes from {moves}.", _why(results))


def _generalises(results: Sequence[Result]) -> Claim:
    text = "The cliff appears across architectures and domains."
    if not results:
        return untested(text)
    cliffs = sum(shape(result, "published") == "cliff" for result in results)
    evidence = f"There is a cliff in {cliffs} of {len(results)} Few-Shot runs."
    return judge(text, cliffs > len(results) / 2, evidence, _why(results))


def _other_families(results: Sequence[Result]) -> list[Claim]:
    leak, size = texts = (
        "TabDPT, Mitra and TabICL leak too.",
        "On Adult, Few-Shot, they give away 93%, 86% and 95% at K = 0.",
    )
    if len(results) < len(FAMILIES) - 1:
        return [untested(text) for text in texts]
    ours = [score(result) for result in results]
    each = listed([f"{scored(score(result))} from {model_name(spec_of(result).model)}" for result in results])
    holds = all(score(result).exceeds(baseline(result)) for result in results)
    theirs = [published("cliff")["families"][family] for family in FAMILIES[1:]]
    return [
        judge(leak, holds, f"The cascade reads {each}, against {value(baseline(results[0]))}.", _why(results)),
        compare(size, results[0].spec, ours, theirs)
        if _official(results)
        else Claim(size, "Not tested at this size", f"Ours: {figures(ours)}."),
    ]


def _defences(results: Sequence[Result]) -> list[Claim]:
    """Judge the defences on the first dataset that has them, which is the largest."""
    texts = {
        "noise": "Noise can lower recovery, but leaves a leak.",
        "pca": "So can PCA.",
        "distillation": "Distillation can even raise recovery.",
    }
    found = []
    for defence, text in texts.items():
        result = next((result for result in results if find(result, defence=defence)), None)
        found.append(_defence(text, result, defence) if result else untested(text))
    return found


def _defence(text: str, result: Result, defence: str) -> Claim:
    plain, guess = score(result), baseline(result)
    rows = [score(result, defence=defence, strength=each) for each in getattr(result.spec, defence) if each]
    if defence == "distillation":
        shown = max(rows, key=lambda row: row.value)
        holds = shown.exceeds(plain)
    else:
        shown = min(rows, key=lambda row: row.value)
        holds = plain.exceeds(shown) and shown.exceeds(guess)
    auc = task_auc(result, defence, shown["strength"])
    cost = f", at a task AUC of {value(auc)}" if auc else ""
    evidence = (
        f"On {_title(result)}, {in_sentence(TITLES[defence])} at {shown['strength']:g} takes it from "
        f"{scored(plain)} to {scored(shown)}, against {value(guess)} for a guess{cost}."
    )
    return judge(text, holds, evidence, _why([result], "The paper gives no strengths."))
