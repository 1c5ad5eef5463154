"""This module draws one target's row, coming back step by step."""

from ..results import Result
from ..views.html import Html, icon, table, tag
from .text import measure_of

PEOPLE = 100  # The page shows at most this many records.


def step_count(result: Result, attacker: str) -> int:
    return len(result.details[attacker]["orders"][0])


def known_attributes(result: Result, person: int, k: int) -> Html:
    chips = (
        tag("span", "ll-badge ll-known", f"{name}:", tag("b", "", truth))
        if index < k
        else tag("span", "ll-badge ll-unknown", f"{name}: ?")
        for index, (name, truth) in enumerate(result.details["records"][person]["known"].items())
    )
    if not result.details["known"]:
        return Html()
    return tag("div", "ll-chips", tag("span", "ll-label", "Known beforehand"), *chips)


def hidden_attributes(result: Result, person: int, k: int, attacker: str, steps: int | None = None) -> Html:
    """List the hidden attributes in the cascade's order, with those past `steps` still hidden."""
    truths, found = result.details["records"][person]["hidden"], result.details[attacker]
    lines = []
    for step, name in enumerate(found["orders"][k], start=1):
        guess, numeric = found["recovered"][k][person][name], measure_of(result, name) == "nmae"
        taken = steps is None or step <= steps
        held = _recovered(truths[name], guess, numeric) if taken else tag("span", "ll-badge", icon("lock"), "Hidden")
        lines.append((tag("span", "", tag("span", "ll-step", str(step)), tag("b", "", name)), truths[name], held))
    return table(("Hidden attribute", "The truth", "The attacker has"), lines, "ll-record")


def _recovered(truth: str, guess: str, numeric: bool) -> Html:
    if guess == truth:
        return tag("span", "ll-badge ll-bad", icon("visibility"), f"{guess} (right)")
    if numeric:
        return tag("span", "ll-badge", icon("straighten"), f"About {guess}")
    return tag("span", "ll-badge", icon("close"), f"{guess} (wrong)")
