"""This module divides the attacks that a spec asks for into pieces, each of which is checkpointed as a whole."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ...base.progress import Progress
from ..parts import ATTACKS, COMPARISONS, OUR_ATTACKS, PROBING
from ..spec import CliffSpec
from .threat import Attacker, Recovery, Targets

STRONG_COST = 8


@dataclass(frozen=True)
class Piece:
    name: str
    title: str
    function: Callable[..., Any]
    attacker: str
    cost: float
    every_k: bool = True  # Otherwise it runs up to the spec's `other_k`.

    def run(self, attacker: Attacker, targets: Targets, progress: Progress) -> dict[str, Recovery]:
        found = self.function(attacker, targets, progress)
        return found if isinstance(found, dict) else {self.name: found}


def plan(spec: CliffSpec) -> list[Piece]:
    probing, comparisons, ours = (
        [ATTACKS[name] for name in names if name in ("cascade", *spec.attacks)]
        for names in (PROBING, COMPARISONS, OUR_ATTACKS)
    )
    pieces = []
    if "published" in spec.attackers:
        pieces += [Piece(each.name, each.title, each.function, "published", each.cost) for each in probing]
    if "strong" in spec.attackers and probing[0].strong:
        pieces.append(Piece("strong", "our attack", probing[0].strong, "strong", STRONG_COST))
    for function in dict.fromkeys(each.function for each in comparisons):
        sharing = [each for each in comparisons if each.function == function]
        name, cost = "-".join(each.name for each in sharing), sum(each.cost for each in sharing)
        pieces.append(Piece(name, "the comparison attacks", function, "published", cost, every_k=False))
    return pieces + [Piece(each.name, f"the attack {each.name}", each.function, "strong", each.cost) for each in ours]
