"""This module computes each measured defence as a trade of accuracy for leakage, and the best of those trades."""

from dataclasses import dataclass
from typing import Any

from ....results import Result, Row
from ....views.words import in_hundred, value
from ...parts import DEFENCES, IMAGE_DEFENCES, LABEL_DEFENCES, NO_GRADIENT
from ...view.scores import label_baseline, labelled_counts, mean_image
from ..spec import spec_of

LEAKS = {"images": "psnr", "labels": "label_accuracy", "groups": "label_auc"}
STAGE = "training"  # of the two sets of gradients, those that really cross the wire


@dataclass(frozen=True)
class Trade:
    defence: str | None
    strength: float | None
    accuracy: Row  # On a network that is not trained, this is the share of answers that stay the same.
    leak: Row

    @property
    def name(self) -> str:
        if self.defence is None:
            return "No defence"
        if DEFENCES[self.defence].acts_on == "network":
            return f"{DEFENCES[self.defence].title}, {self.strength:g} times less"
        unit = "sigma" if DEFENCES[self.defence].acts_on == "activations" else "strength"
        return f"{DEFENCES[self.defence].title}, {unit} {self.strength:g}"

    def row(self, result: Result, metric: str, **where: Any) -> Row | None:
        """Return another measure of the same run."""
        return result.find(metric, defence=self.leak["defence"], strength=self.leak["strength"], **where)


def usefulness(result: Result) -> str:
    """Name the fairest measure that the result has of what its network is still good for."""
    return next(metric for metric in ("accuracy", "adapted_agreement", "agreement") if result.select(metric))


def trades(result: Result, leak: str) -> list[Trade]:
    """List no defence, and then each against one leak. One attack scores them all, so none is picked by its score."""
    spec, useful = spec_of(result), usefulness(result)
    attack: dict[str, Any] = {"attack": "inversion", "attacker": spec.best_decoder}
    if leak != "images":
        most = labelled_counts(result, STAGE)[-1]
        attack = {"attack": "probe", "attacker": spec.best_probe, "stage": STAGE, "labelled": most}

    def trade(row: Row) -> Trade:
        kept = result.one(useful, defence=row["defence"], strength=row["strength"])
        return Trade(row["defence"], row["strength"], kept, row) if row["strength"] else Trade(None, None, kept, row)

    defences = IMAGE_DEFENCES if leak == "images" else (None, *LABEL_DEFENCES)  # Sigma 0 is no defence of the images.
    rows = (row for defence in defences for row in result.select(LEAKS[leak], defence=defence, **attack))
    return sorted(map(trade, rows), key=lambda each: each.defence is not None)


def baseline_score(result: Result, leak: str) -> Row:
    """Return what the attacker scores without what crosses the undefended cut."""
    if leak == "images":
        return mean_image(result)
    most = labelled_counts(result, STAGE)[-1]
    if leak == "labels":
        return label_baseline(result, most, STAGE, defence=None)
    found = result.select("label_auc", attack=NO_GRADIENT.name, labelled=most, stage=STAGE, defence=None)
    return max([Row("label_auc", 0.5), *found], key=lambda row: row.value)


def best_trades(measured: list[Trade]) -> list[Trade]:
    """Return those that no other beats on both counts, from the least leak to the most."""
    best: list[Trade] = []
    for trade in sorted(measured, key=lambda trade: (trade.leak.value, -trade.accuracy.value)):
        if not best or trade.accuracy.value > best[-1].accuracy.value:
            best.append(trade)
    return best


def best_defence(measured: list[Trade], lowest_accuracy: float) -> Trade | None:
    return next((trade for trade in best_trades(measured) if trade.accuracy.value >= lowest_accuracy), None)


def accuracy_range(result: Result) -> tuple[int, int, int]:
    """Return three whole percentages: below every run, above every run, and five points below the undefended one."""
    values = [row.value for row in result.select("accuracy")]
    least, most = int(100 * min(values)), min(100, int(100 * max(values)) + 1)
    start = int(100 * result.one("accuracy", defence=None).value) - 5
    return min(least, most - 1), most, max(least, start)


def advice(result: Result, leak: str, lowest_percent: int) -> str:
    measured = trades(result, leak)
    if len(measured) < 2:
        return "This run measured no defence against this leak."
    best, undefended = best_defence(measured, lowest_percent / 100), measured[0]
    if best is None:
        return "No measured run is that accurate, with or without a defence."
    if not undefended.leak.exceeds(best.leak):
        return f"At that accuracy no measured defence leaks clearly less than **none** ({value(undefended.leak)})."
    return (
        f"Best measured: **{best.name}**. It gets {in_hundred(best.accuracy.value)} answers in 100 right, and takes "
        f"the leak from {value(undefended.leak)} to {value(best.leak)}."
    )
