"""This module names the parts of a `cliff` result, and words what it says of the cliff and of the attacker."""

from ...results import Result, Row
from ...views.words import in_sentence, listed, literal, points, scored
from ..details import details_of
from ..parts import REDACTED, REDACTION, TITLES
from .scores import baseline, shape, steps

NEAR = 0.05  # An accuracy within this of the best is near it.


ABOUT_DEFENCES = (
    "Cascade Probing is trained anew behind each defence. Task AUC is what the embedding is still good for. Noise is "
    "in units of the embedding's own spread; for PCA, distillation and truncation the strength is the share of the "
    "width removed, and for erasure it is the noise that follows. "
    "An epsilon has delta = 0.00001, and covers one release of one row that is not in the support set. Above about 10 "
    "it promises little."
)


def model_name(name: str) -> str:
    """Write a model's title as it stands in the middle of a sentence."""
    return TITLES[name].replace("Our", "our").replace("Your", "your")


def attack_name(row: Row) -> str:
    return f"{TITLES[row['attack']]}, ours" if row["attacker"] == "strong" else TITLES[row["attack"]]


def defence_name(defence: str | None, strength: float | None) -> str:
    if not defence:
        return "No defence"
    if defence.startswith(REDACTED):
        return f"{REDACTION.title}, then {in_sentence(defence_name(defence.removeprefix(REDACTED), strength))}"
    if defence == "erasure":
        return f"{TITLES[defence]}, then noise {strength:g}" if strength else TITLES[defence]
    return TITLES[defence] if defence in ("int8", "binary", REDACTION.name) else f"{TITLES[defence]} {strength:g}"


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
