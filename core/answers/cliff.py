"""What a `cliff` result says."""

from typing import Any, Literal

from ..specs import CliffSpec, Result, Row
from .words import headline, in_sentence, listed, points, scored, value

CLIFF = 0.1  # ours: the least rise in accuracy, from K = 0 to 1, that we call a cliff
BASELINES = ("guess", "known_only")
Shape = Literal["cliff", "explained", "unclear", "flat"]


def spec_of(result: Result) -> CliffSpec:
    assert isinstance(result.spec, CliffSpec)
    return result.spec


def attackers(result: Result) -> tuple[str, ...]:
    """The paper's first."""
    return spec_of(result).attackers


def measures(result: Result) -> list[str]:
    """Accuracy is for the hidden attributes that are categories, and NMAE for those that are numbers."""
    return [metric for metric in ("accuracy", "nmae") if result.select(metric)]


def find(result: Result, metric: str = "accuracy", **where: Any) -> Row | None:
    """Unless `where` says otherwise: the published cascade's mean over attributes, at K = 0, with no defence."""
    usual: dict[str, Any] = {"attack": "cascade", "attacker": "published", "k": 0, "attribute": None, "defence": None}
    return next(iter(result.select(metric, **(usual | where))), None)


def score(result: Result, metric: str = "accuracy", **where: Any) -> Row:
    row = find(result, metric, **where)
    assert row, (metric, where)
    return row


def curve(result: Result, attack: str, attacker: str | None, metric: str = "accuracy") -> list[Row]:
    return result.series("k", metric, attack=attack, attacker=attacker, attribute=None, defence=None)


def every_attack(result: Result) -> list[Row]:
    """At K = 0, where the two baselines are one."""
    return [
        row
        for row in result.select("accuracy", k=0, attribute=None, defence=None, fault=None)
        if row["attack"] != "known_only"
    ]


def baseline(result: Result, metric: str = "accuracy", **where: Any) -> Row:
    """The better of the two ways to answer without the embedding."""
    rows = (score(result, metric, attack=attack, attacker=None, **where) for attack in BASELINES)
    return max(rows, key=lambda row: -row.value if metric == "nmae" else row.value)


def task_auc(result: Result, defence: str | None = None, strength: float | None = None) -> Row | None:
    return next(iter(result.select("task_auc", defence=defence, strength=strength)), None)


def steps(result: Result, attacker: str, attack: str = "cascade") -> tuple[Row, Row]:
    """What the first known attribute adds to the attack, and what it reveals by itself."""
    found = score(result, "step", attack=attack, attacker=attacker, k=1)
    return found, score(result, "step", attack="known_only", attacker=None, k=1)


def shape(result: Result, attacker: str, attack: str = "cascade") -> Shape:
    step, alone = steps(result, attacker, attack)
    if step.value >= CLIFF and step.bounds[0] > 0:
        return "cliff" if step.exceeds(alone) else "explained"
    return "unclear" if step.bounds[1] >= CLIFF else "flat"


def first_step(result: Result, attacker: str) -> str:
    step, alone = steps(result, attacker)
    opening = {
        "cliff": "There is **a cliff**",
        "explained": "There is a rise, but **no more than the attribute itself may explain**",
        "unclear": f"{step.n:,} people are **too few to confirm or rule out a cliff**",
        "flat": "There is **no cliff**",
    }[shape(result, attacker)]
    own = f"is worth {points(alone.value)}" if alone.bounds[0] > 0 else "reveals nothing that we can measure"
    moves = "does not move" if step.bounds == (0, 0) else f"moves by {scored(step)}"
    return f"{opening}: from K = 0 to 1 accuracy {moves}, and {result.details['known'][0]} alone {own}."


def answer(result: Result, k: int, attacker: str, metric: str = "accuracy") -> str:
    found, blind = score(result, metric, attacker=attacker, k=k), baseline(result, metric, k=k)
    knows = f"a person's **{listed(result.details['known'][:k])}**" if k else "**nothing** about a person"
    who = f"Knowing {knows}, {'the ' * (attacker == 'published')}{in_sentence(attacker)}"
    if metric == "nmae":
        leaks = blind.exceeds(found)
        does = f"misses their hidden numbers by {headline(found)} of the range"
    else:
        leaks = found.exceeds(blind)
        does = f"reads {headline(found)} of their hidden attributes back from the embedding"
    if leaks:
        return f"{who} {does}, against {value(blind)} without {'the embedding' if metric == 'nmae' else 'it'}."
    does = does if metric == "nmae" else f"gets {headline(found)} of their hidden attributes right"
    return f"{who} {does}. With {scored(blind)} possible without the embedding, it found nothing beyond chance."


def reference(result: Result) -> str:
    """Where the attacker's reference rows came from."""
    details = result.details
    if not details["generator"]:
        return f"{details['reference_rows']:,} real reference rows"
    maker = "the statistical generator" if details["generator"] == "statistical" else details["generator"]
    source = f"{details['real_rows']} real ones" if details["real_rows"] else "the schema"
    return f"{details['reference_rows']:,} reference rows made by {maker} from {source}"
