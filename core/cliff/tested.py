"""This module gathers the record of what an audit of embeddings tested, from which a pass is decided."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..base.passing import FOUND, Bound, Condition, Goal, Tested
from ..data.groups import RARER
from ..results import Origin, Result, Row
from ..views.words import counted, listed, literal, value
from .details import Coverage, details_of
from .parts import FOR_A_PASS
from .spec import spec_of
from .verdict import FEWER, GROUP_METRIC, advantages, worst

if TYPE_CHECKING:
    from ..data.own.uploads import OwnData

UNCOMMON = 0.15  # A value that a smaller share holds is spelled for the owner, who could not tell it by its rank.
NAMED = 3  # A sentence names this many values, and counts the rest.
BY_ID = "Give the table and the embeddings a column with the same ids (--id), or correct their order."
LACKING = {
    "secrets": "No secret was named, so Leaklab guessed them. Name each column that must stay secret (--sensitive).",
    "encoder": "The embeddings tested are those of a small model of ours, and not yours. Give your own (--embeddings), "
    "or name the model that you release (--set model=NAME).",
    "people": "People whose records differ have equal vectors and the same secret. Either one person was loaded "
    "several times, or the vector tells the secret. If it is the first, remove the repeats.",
    "nulls": "Who has a null or zero vector gives a secret away. Embed those rows again, or drop them from both files.",
    "whole people": "Some people have more rows than the audit could hold, so the mean of all their vectors was not "
    "tested. Raise 'reference_rows' (--set), or release fewer vectors of one person.",
}
UNMATCHED = {
    "none": "Nothing of the table can be read from the embeddings, and only position ties them to its rows, so the "
    f"rows may not correspond. {BY_ID}",
    "partial": "The table can be read from only some stretches of the embeddings, and only position ties them to its "
    f"rows, so the other rows may not correspond. {BY_ID}",
}


def record(result: Result, goal: Goal, informed: Sequence[Row] = ()) -> Tested:
    """Hold every secret against the limit, and also the people found. `informed` adds rows to those of the result."""
    bounds = [_on_secret(result, name, goal.max_advantage) for name in secret_names(result)]
    found = [Bound(FOUND, row, goal.linkage) for row in linkages(result, goal, informed)]
    unsought = "Nobody was sought, so the limit on people found was not tested. Name what is known (--known)."
    sought = Condition(bool(found) or goal.max_linkage is None, unsought)
    rising = [climbing(result, name, literal(name), goal.max_advantage) for name in secret_names(result)]
    return Tested([*bounds, *found], [*conditions(result), sought, *rising], list(_scope(result)), [_attacker(result)])


def climbing(result: Result, name: str, subject: str, limit: float) -> Condition:
    """Withhold a pass while a leak grows with the attacker's examples, since a real attacker may have more than we do.

    The gain from a quarter of the examples to all of them is carried on twice more, to sixteen times as many.
    """
    fewer = result.select(FEWER, attribute=name, defence=None)
    learned = [row for row in advantages(result, attribute=name) if not row["k"] and row["attack"] != "made_up"]
    if not fewer or not learned:
        return Condition(True, "")
    now, then = worst(learned), max(0, *(row.value for row in fewer))
    return Condition(
        now.bounds[0] <= 0 or not now.value <= limit < now.value + 2 * (now.value - then),
        f"The advantage on {subject} is still climbing towards the limit: it is {then:.1%} with a quarter of the "
        f"attacker's examples, and {value(now)} with all. Give more rows, or the encoder with which to make some up.",
    )


def _attacker(result: Result) -> str:
    spec, origin = spec_of(result), result.provenance.origin
    held = (
        f"The attacker has the vectors, and {details_of(result).reference_rows:,} other rows with their vectors "
        f"and secrets."
    )
    if not spec.queries:
        return f"{held} It makes up no rows of its own."
    both = "the encoder and the transform" if origin and origin.protected else "the encoder"
    return f"{held} With {both}, it makes up and embeds {details_of(result).fewer_queries or spec.queries:,} more."


def linkages(result: Result, goal: Goal, informed: Sequence[Row]) -> list[Row]:
    """Return the shares found by known attributes and, under a limit of their own, by the row and the encoder."""
    by_row = [] if goal.max_linkage is None else [*result.select("informed_linkage", defence=None), *informed]
    return [*(row for row in result.select("linkage", defence=None) if row["k"]), *by_row]


def spelled(result: Result, data: "OwnData") -> Result:
    """Add the spelling of each uncommon value of the secrets."""
    table: Any = data.content
    values = {
        table.columns[column].name: {group.label: group.value for group in groups if group.share < UNCOMMON}
        for column, groups in zip(table.sensitive, table.groups, strict=True)
    }
    return replace(result, details=result.details | {"values": values})


def secret_names(result: Result) -> list[str]:
    return list(dict.fromkeys(row["attribute"] for row in advantages(result)))


def conditions(result: Result) -> Iterator[Condition]:
    """Yield what must hold besides the figures. No defence changes any of it."""
    origin, coverage, spec = result.provenance.origin, details_of(result).coverage, spec_of(result)
    current = bool(spec.queries or result.select(FEWER))
    yield Condition(
        bool(origin and coverage and current), "This result has no record of what it covered. Audit your file again."
    )
    if not origin or not coverage:
        return
    yield from (Condition(fact in origin.facts, otherwise) for fact, otherwise in LACKING.items())
    yield Condition(corresponds(origin, coverage), UNMATCHED.get(coverage.correspondence or "", UNMATCHED["none"]))
    yield Condition(
        {"cascade", *spec.attacks} >= set(FOR_A_PASS) and "strong" in spec.attackers and spec.regime == "shadow",
        "Some of our attacks did not run on real rows. Leave out the settings 'attacks', 'attackers' and 'regime'.",
    )
    yield Condition(
        not coverage.truncated,
        f"The encoder read only the start of {counted(coverage.truncated, 'sentence')}, so the rest was not tested. "
        "Split long text into chunks as your store does, and give their embeddings with ids (--embeddings).",
    )
    yield from (Condition(False, _too_few(result, name, labels)) for name, labels in coverage.too_few.items())


def corresponds(origin: Origin, coverage: Coverage) -> bool:
    return "rows" in origin.facts or coverage.correspondence == "shown"


def group_name(result: Result, secret: str, label: str) -> str:
    """Name a group by its value where the result has that, and otherwise by its label."""
    cell = details_of(result).values.get(secret, {}).get(label)
    return f"the value {literal(cell)}" if cell else label


def _on_secret(result: Result, name: str, limit: float) -> Bound:
    row = worst(advantages(result, attribute=name))
    groups = result.select(GROUP_METRIC, attribute=name, defence=None)
    if row.bounds[0] > 0:
        deciding = [each for each in groups if (each.value, each.low) == (row.value, row.low)]
    else:
        deciding = [each for each in groups if each.bounds[1] == row.bounds[1] > limit]
    named = deciding and deciding[0]["group"] != RARER
    whom = f", for {group_name(result, name, deciding[0]['group'])}," if named else ""
    advice = (
        "More people would narrow the interval: give a larger table, or for a large one raise 'target_rows' (--set). "
        "To leave rare values out, set 'rarest'."
    )
    return Bound(f"the advantage on {literal(name)}{whom}", row, limit, advice)


def _too_few(result: Result, secret: str, labels: list[str]) -> str:
    names = [group_name(result, secret, label) for label in labels[:NAMED]]
    names += [f"{len(labels) - NAMED:,} more"] if len(labels) > NAMED else []
    return (
        f"Of {literal(secret)}, too few people hold {listed(names)} for a test. Add more of them, or leave them out "
        "of the release. To release them untested, set 'rarest' above their share of the rows (--set rarest=0.01)."
    )


def _scope(result: Result) -> Iterator[str]:
    details = details_of(result)
    for name, count in details.untested.items():
        yield f"Of {literal(name)}, {counted(count, 'value')} went untested, as you set with 'rarest'."
    for name, count in (details.coverage.blank if details.coverage else {}).items():
        yield f"Of the people attacked, {count:,} have a blank for {literal(name)}, and so no value to give away."
