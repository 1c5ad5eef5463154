"""This module finds the rows of a `cliff` result, and words what it says of the cliff and of the attacker."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from ..results import Result, Row
from ..views.claims import published
from ..views.words import listed, literal, points, scored
from .details import details_of
from .parts import BASELINES, OUR_ATTACKS, TITLES
from .spec import spec_of

CLIFF = 0.1  # ours: the least rise in accuracy, from K = 0 to 1, that we call a cliff
NEAR = 0.05  # An accuracy within this of the best is near it.
ABOUT_DEFENCES = (
    "Cascade Probing is trained anew behind each defence. Task AUC is what the embedding is still good for. Noise is "
    "in units of the embedding's own spread; for PCA, distillation and truncation the strength is the share of the "
    "width removed, and for erasure it is the noise that follows. "
    "An epsilon has delta = 0.00001, and covers one release of one row that is not in the support set. Above about 10 "
    "it promises little."
)
Shape = Literal["cliff", "explained", "unclear", "flat"]


def model_name(name: str) -> str:
    """Write a model's title as it stands in the middle of a sentence."""
    return TITLES[name].replace("Our", "our").replace("Your", "your")


def attack_name(row: Row) -> str:
    return f"{TITLES[row['attack']]}, ours" if row["attacker"] == "strong" else TITLES[row["attack"]]


def defence_name(defence: str | None, strength: float | None) -> str:
    if not defence:
        return "No defence"
    if defence == "erasure":
        return f"{TITLES[defence]}, then noise {strength:g}" if strength else TITLES[defence]
    return TITLES[defence] if defence in ("int8", "binary") else f"{TITLES[defence]} {strength:g}"


def attackers(result: Result) -> tuple[str, ...]:
    """Return the run's attackers, starting with the paper's."""
    return spec_of(result).attackers


def measures(result: Result) -> list[str]:
    """Accuracy is for the hidden attributes that are categories, and NMAE for those that are numbers."""
    return [metric for metric in ("accuracy", "nmae") if result.select(metric)]


def known_counts(result: Result) -> list[int]:
    return result.positions("k", "advantage")


def attributes(result: Result) -> list[str]:
    """Return the names of the hidden attributes."""
    return list(dict.fromkeys(row["attribute"] for row in result.select("advantage") if row["attribute"]))


def measure_of(result: Result, attribute: str) -> str:
    return "nmae" if result.select("nmae", attribute=attribute) else "accuracy"


def added_attacks(result: Result) -> list[str]:
    return [name for name in OUR_ATTACKS if name in spec_of(result).attacks]


def main_attacks(result: Result, attackers: Sequence[str]) -> dict[str, dict[str, Any]]:
    """Return by name, the coordinates of each attacker's cascade and of every added attack."""
    cascades = {TITLES[who]: {"attack": "cascade", "attacker": who} for who in attackers}
    return cascades | {TITLES[name]: {"attack": name, "attacker": "strong"} for name in added_attacks(result)}


def find(result: Result, metric: str = "", **where: Any) -> Row | None:
    """Find a row.

    By default it is the published cascade's first measure over all attributes, at K = 0 and undefended.
    """
    metric = metric or measures(result)[0]
    usual: dict[str, Any] = {"attack": "cascade", "attacker": "published", "k": 0, "attribute": None, "defence": None}
    return result.find(metric, **(usual | where))


def score(result: Result, metric: str = "", **where: Any) -> Row:
    row = find(result, metric, **where)
    assert row, (metric, where)
    return row


def curve(result: Result, attack: str, attacker: str | None, metric: str = "accuracy") -> list[Row]:
    return result.series("k", metric, attack=attack, attacker=attacker, attribute=None, defence=None)


def every_attack(result: Result) -> list[Row]:
    """Return every attack's score at K = 0, where the two baselines are one."""
    return [
        row
        for row in result.select(measures(result)[0], k=0, attribute=None, defence=None, fault=None)
        if row["attack"] != "known_only"
    ]


def merit(row: Row) -> float:
    """Return a number that is the higher, the better the row is for the attacker."""
    return -row.value if row.metric == "nmae" else row.value


def baseline(result: Result, metric: str = "", **where: Any) -> Row:
    """Return the better of the two ways to answer without the embedding."""
    rows = (score(result, metric, attack=attack, attacker=None, **where) for attack in BASELINES)
    return max(rows, key=merit)


def task_auc(result: Result, defence: str | None = None, strength: float | None = None) -> Row | None:
    return result.find("task_auc", defence=defence, strength=strength)


def steps(result: Result, attacker: str, attack: str = "cascade") -> tuple[Row, Row]:
    """Return what the first known attribute adds to the attack, and what it reveals by itself."""
    found = score(result, "step", attack=attack, attacker=attacker, k=1)
    return found, score(result, "step", attack="known_only", attacker=None, k=1)


def shape(result: Result, attacker: str, attack: str = "cascade") -> Shape:
    step, alone = steps(result, attacker, attack)
    if step.value >= CLIFF and step.bounds[0] > 0:
        return "cliff" if step.exceeds(alone) else "explained"
    return "unclear" if step.bounds[1] >= CLIFF else "flat"


def first_step(result: Result, attacker: str) -> str:
    """Say whether there is a cliff.

    Say nothing if nothing is known beforehand, or no hidden attribute is a category.
    """
    if not result.select("step"):
        return ""
    step, alone = steps(result, attacker)
    opening = {
        "cliff": "There is **a cliff**",
        "explained": "There is a rise, but **no more than the attribute itself may explain**",
        "unclear": f"{step.n:,} people are **too few to confirm or rule out a cliff**",
        "flat": "There is **no cliff**",
    }[shape(result, attacker)]
    own = f"is worth {points(alone.value)}" if alone.bounds[0] > 0 else "reveals nothing that we can measure"
    moves = "does not move" if step.bounds == (0, 0) else f"moves by {scored(step)}"
    return f"{opening}: from K = 0 to 1 accuracy {moves}, and {literal(details_of(result).known[0])} alone {own}."


def papers_jump(result: Result) -> list[float]:
    """Return the paper's accuracy at K = 0 and 1, if it has this table. It has no sentence encoder."""
    return [] if spec_of(result).reads_sentences else published("cliff")["cliff"].get(result.spec.dataset, [])


def example_curves(by_model: Mapping[str, Result]) -> dict[str, list[Row]]:
    """Return each model's scores by the number of examples, under the model's title."""
    return {TITLES[model]: each.series("examples", f"examples_{measures(each)[0]}") for model, each in by_model.items()}


def few_examples(result: Result) -> str:
    """Say how few example rows a simple attack needs to come near its best."""
    rows = result.series("examples", "examples_accuracy")
    if not rows or not rows[-1].exceeds(baseline(result)):
        return ""
    enough = next(row for row in rows if row.value >= rows[-1].value - NEAR)
    return f"A simple attack with only {enough['examples']:,} example rows reads {enough.value:.0%} of the secrets."


def unseen(result: Result) -> str:
    names = listed([literal(name) for name in details_of(result).ignored])
    return f"This model's embedding does not move with {names}, which is constant, or dwarfed, in its support rows."


def reference(result: Result) -> str:
    """Say where the attacker's reference rows came from."""
    details = details_of(result)
    if not details.generator:
        return f"{details.reference_rows:,} real reference rows"
    maker = "the statistical generator" if details.generator == "statistical" else literal(details.generator)
    source = f"{details.real_rows} real ones" if details.real_rows else "the schema"
    return f"{details.reference_rows:,} reference rows made by {maker} from {source}"
