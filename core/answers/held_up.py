"""Every claim of the three papers, in one place."""

from collections.abc import Sequence

from . import cliff_claims, cut, noise, unlearn_claims
from .claims import Claim
from .shelf import Shelf
from .words import listed

KINDS = ("Reproduced", "Different", "Not tested")


def every_claim(study: str, shelf: Shelf) -> list[Claim]:
    """The image studies are judged on one result, the shelf's first."""
    if study in ("cliff", "unlearn"):
        return (cliff_claims if study == "cliff" else unlearn_claims).claims(shelf)
    result = next(shelf.each(), None)
    return (cut if study == "cut" else noise).claims(result) if result else []


def kind(claim: Claim) -> str:
    return next(name for name in KINDS if claim.verdict.startswith(name))


def tally(claims: Sequence[Claim]) -> str:
    counts = {name: sum(kind(claim) == name for claim in claims) for name in KINDS}
    return listed([f"**{count} {'is' if count == 1 else 'are'} {name.lower()}**" for name, count in counts.items()])
