"""What an `unlearn` result says."""

from ..specs import Result, Row, UnlearnSpec
from .claims import Claim, judge, published
from .words import headline, in_sentence, percent, scored, value

METHODS = ("gradient_difference", "kl", "gradient_ascent")
COMPETITIVE = 0.03  # how far behind retraining an F1 may be and still count as level with it


def rates(result: Result) -> list[float]:
    return result.positions("rate", "f1")


def nearest_rate(result: Result) -> float:
    """The measured rate nearest to the paper's."""
    return min(rates(result), key=lambda rate: abs(rate - published("unlearn")["rate"]))


def people(result: Result, rate: float) -> int:
    assert isinstance(result.spec, UnlearnSpec)
    return result.details["forgotten_rows"][result.spec.rates.index(rate)]


def score(result: Result, metric: str, method: str, rate: float) -> Row:
    return result.one(metric, method=method, rate=rate)


def answer(result: Result, rate: float) -> str:
    closest = min((score(result, "residual", method, rate) for method in METHODS), key=lambda row: row.value)
    nothing = score(result, "residual", "original", rate)
    if closest.exceeds(nothing):
        verdict = "**Doing nothing is closer**"
    else:
        verdict = (
            "Doing nothing is **further off**" if nothing.exceeds(closest) else "Doing nothing is **about as close**"
        )
    return (
        f"When **{people(result, rate):,} people** ({percent(rate)}) withdraw, the closest method, "
        f"{in_sentence(closest['method'])}, ends {headline(closest)} from a retrained model's answers about them. "
        f"{verdict}, at {scored(nothing)}."
    )


def claims(result: Result) -> list[Claim]:
    rate = nearest_rate(result)
    difference, kl, ascent, retrain = (score(result, "f1", method, rate) for method in (*METHODS, "retrain"))
    at, ours = f"F1 at {percent(rate)}:", "The paper states no step size or number of rounds, so ours may differ."
    return [
        judge(
            "Gradient difference keeps the F1 of retraining.",
            difference.value >= retrain.value - COMPETITIVE,
            f"{at} {scored(difference)}, against {scored(retrain)} for retraining.",
            ours,
        ),
        judge(
            "KL minimisation is competitive too.",
            kl.value >= retrain.value - COMPETITIVE,
            f"{at} {scored(kl)}, against {scored(retrain)} for retraining.",
            ours,
        ),
        judge(
            "Gradient ascent is the worst of the three, and wrecks the model.",
            ascent.value < min(difference.value, kl.value) and retrain.exceeds(ascent),
            f"{at} {scored(ascent)}. Always answering yes scores {value(score(result, 'f1', 'constant', rate))}.",
            ours,
        ),
        Claim(
            "Gradient difference needs fewer rounds than retraining.",
            "Not tested",
            "Both run for a set number of rounds here. The tab By round shows their curves.",
        ),
        Claim("Fine-tuning forgets a column about as well as retraining.", "Not tested", "Leaklab forgets rows only."),
        Claim("Tree models unlearn exactly.", "Not tested", "Leaklab has logistic regression only."),
    ]
