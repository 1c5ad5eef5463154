"""This module gathers the record of what an audit of notes tested, from which a pass is decided."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ...base.passing import Bound, Condition, Goal, Tested
from ...data.texts import WORDS
from ...results import Result, Row
from ...views.words import listed, literal, value
from ..parts import TITLES
from ..spec import spec_of
from ..tested import LACKING, climbing
from ..verdict import advantages, worst
from .schema import CONTROL, best, details_of, phrase_name

if TYPE_CHECKING:
    from ...data.own.uploads import OwnData

MORE = "More notes would narrow the interval: give a larger table, or for a large one raise 'target_rows' (--set)."
FINDS = {"identifier_match": "a planted identifier", "phrase_auc": "a planted phrase", "word_recall": "any words"}


def secret_name(result: Result, name: str) -> str:
    """Name a secret in Markdown. A phrase is spelled only where the result has its words."""
    spelled = details_of(result).values.get(name)
    if name == WORDS:
        return "the words of the notes"
    return f"the phrase “{literal(spelled)}”" if spelled else f"the secret “{literal(name)}”"


def limited(result: Result) -> list[str]:
    """List what a limit covers: the secrets that were named or, without any, the text."""
    return details_of(result).secrets or [WORDS]


def record(result: Result, goal: Goal, _informed: Sequence[Row] = ()) -> Tested:
    found = ((name, advantages(result, attribute=name)) for name in limited(result))
    bounds = [
        Bound(f"the advantage on {secret_name(result, name)}", worst(rows), goal.max_advantage, MORE)
        for name, rows in found
        if rows
    ]
    sought = Condition(goal.max_linkage is None, "Nobody is sought among notes, so leave out --max-linkage.")
    rising = [climbing(result, name, secret_name(result, name), goal.max_advantage) for name in limited(result)]
    return Tested(
        bounds, [*conditions(result), sought, *rising], list(_scope(result)), [attacker(result), *other_words(result)]
    )


def conditions(result: Result) -> Iterator[Condition]:
    """Yield what must hold besides the figures. No defence changes any of it."""
    details, origin = details_of(result), result.provenance.origin
    yield Condition(bool(origin and "nulls" in origin.facts), LACKING["nulls"])
    for name in limited(result):
        tested = {row["group"] for row in advantages(result, attribute=name)}
        lacking = [label for label in details.groups.get(name, []) if label not in tested]
        yield Condition(bool(tested) and not lacking, _too_few(result, name, lacking))
    for metric, what in FINDS.items():
        for control in result.select(metric, attack=CONTROL.name, defence=None):
            if (name := control["attribute"]) in limited(result):
                blind = result.one(f"baseline_{metric}", attribute=name, defence=None)
                failed = f"The attack on {secret_name(result, name)} does not find {what} even without a defence"
                yield Condition(control.exceeds(blind), f"{failed}, so its failure shows nothing. Check the encoder.")


def _too_few(result: Result, name: str, groups: list[str]) -> str:
    if groups:
        return (
            f"Of {literal(name)}, too few people hold {listed(groups[:3])} for a test. Add more of them or, to release "
            "them untested, set 'rarest' above their share of the rows (--set rarest=0.01)."
        )
    remedy = "Add more notes that do, and more that do not, or leave it out."
    return f"Too few people's notes differ in {secret_name(result, name)} for a test. {remedy}"


def attacker(result: Result) -> str:
    spec, defended = spec_of(result), result.provenance.origin and result.provenance.origin.protected
    encoder = literal(spec.weights) if spec.weights else TITLES[spec.model]
    return (
        f"The attacker has the vectors, the encoder ({encoder}){', the transform' if defended else ''} and "
        f"{details_of(result).known:,} other people's notes with their secrets, and embeds notes that it makes up."
    )


def other_words(result: Result) -> list[str]:
    """Say how many words come back, whatever the limit covers."""
    if not (read := best(result, "word_recall")):
        return []
    other, blind = "other " if details_of(result).secrets else "", result.one("baseline_word_recall", defence=None)
    return [f"It reads {value(read)} of the notes' {other}content words back, against {value(blind)} for a guess."]


def _scope(result: Result) -> Iterator[str]:
    for name, count in details_of(result).identifiers.items():
        if not count:
            yield f"No note that was attacked holds its own {literal(name)}, as the column spells it."
    if spec_of(result).rarest and details_of(result).groups:
        yield "Rarer values of the secret columns went untested, as you set with 'rarest'."


def spelled(result: Result, data: "OwnData") -> Result:
    corpus: Any = data.content
    values = {phrase_name(place): phrase for place, phrase in enumerate(corpus.phrases)}
    return replace(result, details=result.details | {"values": values})
