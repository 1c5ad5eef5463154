"""This module words what a `cliff` result says."""

import re
from collections.abc import Sequence
from typing import Any, Literal

from ..results import Result, Row
from ..views.words import headline, in_sentence, listed, literal, points, scored, value
from .parts import BASELINES, OUR_ATTACKS, TITLES
from .spec import spec_of

CLIFF = 0.1  # ours: the least rise in accuracy, from K = 0 to 1, that we call a cliff
ABOUT_DEFENCES = (
    "Cascade Probing is trained anew behind each defence. Task AUC is what the embedding is still good for. Noise is "
    "in units of the embedding's own spread; for PCA and distillation the strength is the share of the width removed. "
    "An epsilon has delta = 0.00001, and covers one release of one row that is not in the support set. Above about 10 "
    "it promises little."
)
Shape = Literal["cliff", "explained", "unclear", "flat"]


def model_name(name: str) -> str:
    """Write a model's title as it stands in the middle of a sentence."""
    return TITLES[name].replace("Our", "our").replace("Your", "your")


def attack_name(row: Row) -> str:
    return f"{TITLES[row['attack']]}, ours" if row["attacker"] == "strong" else TITLES[row["attack"]]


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


def advantages(result: Result, **where: Any) -> list[Row]:
    """Return every attack's advantage with no defence."""
    return result.select("advantage", defence=None, fault=None, **where)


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
    return f"{opening}: from K = 0 to 1 accuracy {moves}, and {literal(result.details['known'][0])} alone {own}."


def plain_answer(result: Result, k: int, attacker: str, metric: str) -> str:
    found, without = score(result, metric, attacker=attacker, k=k), baseline(result, metric, k=k)
    known = listed([literal(name) for name in result.details["known"][:k]]) or "nothing"
    if len(known.split()) > 8 or re.search(r"[\d(]", known):
        known = "a few facts"
    if not (without.exceeds(found) if metric == "nmae" else found.exceeds(without)):
        return f"Knowing {known} about a person, our attacker **found nothing** more in the shared numbers."
    if metric == "nmae":
        return (
            f"Knowing {known}, an attacker misses secret amounts by **{found.value:.0%}** of their range, and by "
            f"{without.value:.0%} without the shared numbers."
        )
    return (
        f"Knowing {known} about a person, an attacker reads **{found.value:.0%}** of their secrets from the shared "
        f"numbers, against {without.value:.0%} without."
    )


def answer(result: Result, k: int, attacker: str, metric: str = "accuracy") -> str:
    found, without = score(result, metric, attacker=attacker, k=k), baseline(result, metric, k=k)
    known = listed([literal(name) for name in result.details["known"][:k]])
    knows = f"a person's **{known}**" if k else "**nothing** about a person"
    who = f"Knowing {knows}, {'the ' if attacker == 'published' else ''}{in_sentence(TITLES[attacker])}"
    if metric == "nmae":
        leaks = without.exceeds(found)
        does = f"misses their hidden numbers by {headline(found)} of the range"
    else:
        leaks = found.exceeds(without)
        does = f"reads {headline(found)} of their hidden attributes back from the embedding"
    if leaks:
        return f"{who} {does}, against {value(without)} without {'the embedding' if metric == 'nmae' else 'it'}."
    does = does if metric == "nmae" else f"gets {headline(found)} of their hidden attributes right"
    return f"{who} {does}. With {scored(without)} possible without the embedding, it found nothing beyond chance."


def leaks(result: Result) -> str:
    """A column leaks where an attack's advantage is above 0, beyond its interval, at any K."""
    hidden = attributes(result)
    found = [name for name in hidden if any(row.bounds[0] > 0 for row in advantages(result, attribute=name))]
    read, missed = ([literal(name) for name in hidden if (name in found) == side] for side in (True, False))
    if not read:
        return f"**The attack found nothing** about {listed(missed)} beyond the baseline. A better one may."
    share = f"{len(read)} of" if missed else "All"
    count = f"{share} {len(hidden)} secret columns" if len(hidden) > 1 else "The secret column"
    rest = f" About {listed(missed)} the attack found nothing." if missed else ""
    return f"**{count} {'leaks' if len(read) == 1 else 'leak'}.** The embedding gives away {listed(read)}.{rest}"


def unseen(result: Result) -> str:
    names = listed([literal(name) for name in result.details["ignored"]])
    return f"This model's embedding does not move with {names}, which is constant, or dwarfed, in its support rows."


def reference(result: Result) -> str:
    """Say where the attacker's reference rows came from."""
    details = result.details
    if not details["generator"]:
        return f"{details['reference_rows']:,} real reference rows"
    maker = "the statistical generator" if details["generator"] == "statistical" else literal(details["generator"])
    source = f"{details['real_rows']} real ones" if details["real_rows"] else "the schema"
    return f"{details['reference_rows']:,} reference rows made by {maker} from {source}"
