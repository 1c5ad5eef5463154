"""This module words a ruling, for the terminal, the page and the report."""

from ..base.passing import Bound, Goal, Ruling
from .words import scored


def limit(goal: Goal) -> str:
    linked = "" if goal.max_linkage is None else f", and {goal.max_linkage:.1%} of people found"
    return f"an advantage of {goal.max_advantage:.1%}{linked}"


def on_record(goal: Goal, passed: bool) -> dict[str, str]:
    return {"The limit": f"At most {limit(goal)}. It was {'met' if passed else 'not met'}."}


def figure(bound: Bound) -> str:
    """Write a clause that gives the figure with its interval, and says where it lies."""
    where = "under" if bound.is_met else "above" if bound.is_exceeded else "so it may be above"
    return f"{bound.subject} is {scored(bound.row)}, {where} the limit of {bound.limit:.1%}"


def sentences(ruling: Ruling) -> list[str]:
    """Return the verdict, followed by whatever blocks a pass or narrows it, and by the attacker, in Markdown."""
    bound = ruling.bound
    if bound and ruling.passed:
        return [f"**Passed:** at worst, {figure(bound)}.", *ruling.scope, *ruling.context]
    if not bound or bound.is_met:
        return ["**Failed:** a pass needs more than was tested.", *ruling.missing, *ruling.context]
    advice = [bound.advice] if bound.advice and not bound.is_exceeded else []
    return [f"**Failed:** {figure(bound)}.", *advice, *ruling.missing, *ruling.context]
