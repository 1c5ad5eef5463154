"""This module says why no release meets a limit, and what would."""

import math
from collections.abc import Mapping

from ..base.passing import Bound, Tested, rule
from ..contract.protection import Candidate, Protection
from ..data.texts import WORDS
from ..studies import STUDIES
from ..views.ruling import limit
from ..views.words import counted, in_sentence, literal, scored, value


def refusal(protection: Protection, spelled: bool) -> list[str]:
    if protection.ruling.missing:
        missing = protection.missing if spelled else protection.ruling.missing
        return ["**No release can pass, since something cannot be tested.** No embeddings were written.", *missing]
    goal, useful = protection.goal, [each for each in protection.candidates if each.useful]
    sentences = [f"**No useful release meets the limit,** which is {limit(goal)}. No embeddings were written."]
    rulings = [(each, rule(Tested(each.judged.bounds(goal), []))) for each in useful]
    for each in (each for each, ruling in rulings if ruling.passed and each.missing):
        sentences.append(f"With {in_sentence(each.name)}, the figures are under the limit, but that is no pass.")
        return [*sentences, *each.missing]
    failed = [(each, ruling.bound) for each, ruling in rulings if ruling.bound and not ruling.passed]
    if not failed:
        return sentences
    nearest, bound = min(failed, key=lambda pair: pair[1].row.bounds[1] - pair[1].limit)
    return [
        *sentences,
        _stopped(nearest, bound, STUDIES[protection.result.study].titles),
        _within_reach(protection, nearest, bound),
        _more_rows(bound),
    ]


def _stopped(nearest: Candidate, bound: Bound, titles: Mapping[str, str]) -> str:
    attack, secret = bound.row["attack"], bound.row["attribute"]
    on = " on the words of the notes" if secret == WORDS else f" on {literal(secret)}" if secret else ""
    by = f"the attack “{titles.get(attack, attack)}”{on}" if attack else "the search for people"
    opening = f"The nearest useful candidate is {in_sentence(nearest.name)}."
    return f"{opening} It is stopped by {by}: {bound.subject} is {scored(bound.row)}."


def _within_reach(protection: Protection, nearest: Candidate, bound: Bound) -> str:
    plain, scores = protection.candidates[0].search, nearest.search
    cost = f"keeps {value(scores.neighbours)} of {scores.kept}"
    if protection.by_task and plain.task and scores.task:
        cost = f"takes the task's AUC from {value(plain.task)} to {value(scores.task)}"
    return f"The lowest limit within reach is about {math.ceil(100 * bound.row.bounds[1])}%, and that release {cost}."


def _more_rows(bound: Bound) -> str:
    """An interval narrows with the square root of the people, and its middle stays where it is."""
    row, people = bound.row, bound.row.n or 0
    if row.value >= bound.limit:
        return "More rows would not help, since the estimate itself is above the limit."
    times = (
        math.ceil(((row.bounds[1] - max(0, row.value)) / (bound.limit - max(0, row.value))) ** 2) if bound.limit else 0
    )
    enough = f" About {max(2, times):,} times as many would narrow it enough." if times else ""
    return (
        f"More rows would help, since the estimate is under the limit, and {counted(people, 'target')} leave its "
        f"interval too wide.{enough} If a secret has rare values, the setting 'rarest' narrows it too."
    )
