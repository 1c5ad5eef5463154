"""A result on text keeps a few texts for show, in its detail `shown`. Each has what was `read` at each position of the
slider, and a picture of what was sent there.
"""

from dataclasses import replace

from .result import Findings, Result
from .schema import OWN_PICTURE

TYPED = f"{OWN_PICTURE}typed"  # A visitor's sentence has this name among them.


def picture_name(name: str, position: str) -> str:
    return f"sent-{position}/{name}"


def pictures(result: Result) -> list[str]:
    return [picture_name(name, position) for name, each in result.details["shown"].items() for position in each["read"]]


def joined(first: Findings, second: Findings) -> Findings:
    """Add two findings, whose texts on show may be the same ones at other positions."""
    shown = dict(first.details.get("shown", {}))
    for name, each in second.details.get("shown", {}).items():
        shown[name] = each | {"read": shown.get(name, each)["read"] | each["read"]}
    return replace(first + second, details=first.details | second.details | {"shown": shown})


def without_own(result: Result) -> Result:
    public = {name: each for name, each in result.details["shown"].items() if not name.startswith(OWN_PICTURE)}
    return replace(result, details=result.details | {"shown": public})
