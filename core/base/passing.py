"""This module decides a pass, for `audit`, `protect` and `check_forgetting`, from a record of what was tested."""

from collections.abc import Sequence
from dataclasses import dataclass

from .errors import LeaklabError
from .row import Row

FOUND = "the share of people who are found"


@dataclass(frozen=True)
class Goal:
    """A goal holds the limits that a user set."""

    max_advantage: float
    max_linkage: float | None = None

    def __post_init__(self) -> None:
        for name, share in vars(self).items():
            if (share is not None or name == "max_advantage") and not (
                isinstance(share, int | float) and 0 <= share <= 1
            ):
                raise LeaklabError(f"{name!r} (--{name.replace('_', '-')}) takes a share from 0 to 1.")

    @property
    def linkage(self) -> float:
        """Return the limit on the share of people who are found."""
        return self.max_advantage if self.max_linkage is None else self.max_linkage


@dataclass(frozen=True)
class Bound:
    """A bound is one measured share, and the limit that it is held against."""

    subject: str  # It names the share in Markdown, as in "the advantage on race".
    row: Row
    limit: float
    advice: str = ""  # This sentence says how to narrow an interval that lies on both sides of the limit.

    @property
    def is_met(self) -> bool:
        return self.row.bounds[1] <= self.limit

    @property
    def is_exceeded(self) -> bool:
        return self.row.bounds[0] > self.limit


@dataclass(frozen=True)
class Condition:
    """A condition is something that a test must show before its figures count."""

    shown: bool
    otherwise: str  # This sentence, in Markdown, says what is missing and how to supply it.


@dataclass(frozen=True)
class Tested:
    """This is the record of a test. A condition is shown by what the run stored, and never by its silence."""

    bounds: Sequence[Bound]
    conditions: Sequence[Condition]
    scope: Sequence[str] = ()  # These sentences name what the user chose to leave out, and stand beside a pass.
    context: Sequence[str] = ()  # These name the attacker, and stand beside every verdict.


@dataclass(frozen=True)
class Ruling:
    """A ruling is the answer to a limit. `bound` is the figure that decides it, and `missing` what was not tested."""

    passed: bool
    bound: Bound | None
    missing: Sequence[str]
    scope: Sequence[str] = ()
    context: Sequence[str] = ()


def rule(tested: Tested) -> Ruling:
    """Pass only if something was measured, every whole interval lies under its limit, and every condition is shown."""
    missing = [each.otherwise for each in tested.conditions if not each.shown]
    worst = max(tested.bounds, key=lambda each: (each.is_exceeded, each.row.bounds[1] - each.limit), default=None)
    return Ruling(worst is not None and worst.is_met and not missing, worst, missing, tested.scope, tested.context)
