"""This module searches the defences for the most useful release that meets a user's limit, and confirms it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..base.errors import LeaklabError
from ..base.passing import Goal, Tested, rule
from ..base.progress import Progress
from ..cliff import own, tested
from ..cliff.parts import engine
from ..cliff.verdict import leak
from ..cliff.view.wording import defence_name
from ..contract.auditing import AuditJob, Question
from ..contract.protection import LEAST_OF_NEIGHBOURS, LEAST_OF_TASK, Candidate, Protection, Scores
from ..data.own.alignment import Match
from ..data.own.embeddings import Embeddings
from ..data.own.packing import are_bytes
from ..data.own.sheet import Sheet
from ..data.own.uploads import OwnData
from ..data.tables import Table
from ..data.transform import Transform
from ..results import Result, Row
from ..runs.runner import compute, run

STRENGTHS = {
    "noise": (0.5, 1, 2, 4),
    "clipped_noise": (2,),
    "pca": (0.5, 0.9),
    "truncation": (0.5, 0.9),
    "int8": (1,),
    "binary": (1,),
    "erasure": (0, 0.25, 0.5, 1, 2, 4),
    "erasure_pca": (0.5, 0.75, 0.9, 0.97),
}
MOST_CONFIRMATIONS = 4  # Each widens the interval of them all.
NO_TASK = "The target cannot be predicted from these embeddings, so usefulness is the share of nearest neighbours kept."
OTHER_ORDER = "The protected rows are in the order of the embeddings that you gave, which is not the table's."


def search(sheet: Sheet, question: Question, goal: Goal, progress: Progress) -> tuple[Protection, Embeddings]:
    """Return the outcome, and the embeddings as they were read. The audit of a protected release is not stored yet."""
    if question.embeddings is None or callable(question.embeddings) or not question.sensitive:
        raise LeaklabError(
            "To protect, give the embeddings themselves (--embeddings) and a secret column (--sensitive)."
        )
    spec, drawn, matched = own.draw(sheet, question)
    assert matched
    job, (auditing, searching, confirming) = AuditJob.of(spec, drawn.data), progress.split(1, 6, 3)
    before = run(job.spec, auditing.nested, own=job.data)
    unspelled, spelled = (
        rule(Tested([], [*tested.conditions(each)])) for each in (before, tested.spelled(before, job.data))
    )
    found = Protection(goal, [], False, before, unspelled, spelled.missing)
    if not found.missing:
        trials = engine("protection:Trials")(job.spec, job.data.content, goal.max_linkage is not None)
        tried = [
            trials.tried(defence_name(*each), *each, part) for each, part in searching.each(_defences(job.data.content))
        ]
        found, audited = _confirm(_with_candidates(found, tried), job, trials, confirming)
        if found.transform and audited is not None:
            pieces = partial(_pieces, matched.embeddings, found.transform, drawn.vectors, audited)
            found = replace(found, pieces=pieces, width=audited.shape[1], notes=found.notes + _on_order(matched))
    return found, matched.embeddings


def _with_candidates(found: Protection, tried: list[Candidate]) -> Protection:
    """Settle what usefulness means, and mark the candidates that have enough of it."""
    plain = tried[0].search
    by_task = plain.task is not None and plain.task.bounds[0] > 0.5
    candidates = [replace(each, useful=_is_useful(each.search, plain, by_task)) for each in tried]
    return replace(found, candidates=candidates, by_task=by_task, notes=[NO_TASK] * bool(plain.task and not by_task))


def _confirm(found: Protection, job: AuditJob, trials: Any, progress: Progress) -> tuple[Protection, np.ndarray | None]:
    """Audit the likeliest candidates until one passes, and return its audited rows."""
    candidates, places = list(found.candidates), _worth_confirming(found.candidates, found.goal, found.by_task)
    for index, part in progress.each(places):
        candidate = candidates[index]
        part.named(f"Confirming on other people: {candidate.name}")
        transform, table = trials.released(candidate.defence, candidate.strength)
        result, informed = _audit(job, table, len(places)), trials.informed(transform, table, len(places))
        ruling = rule(tested.record(result, found.goal, informed))
        scores = _confirmed(candidate.search, result, found.goal, informed)
        candidates[index] = replace(candidate, confirmation=scores, chosen=ruling.passed)
        if ruling.passed:
            return replace(
                found, candidates=candidates, result=result, ruling=ruling, transform=transform
            ), table.embeddings
    return replace(found, candidates=candidates), None


def _defences(table: object) -> list[tuple[str | None, float | None]]:
    """List the candidates. Rounding bytes to bytes would change nothing, and only hide their bits from our attack."""
    assert isinstance(table, Table)
    assert table.embeddings is not None
    useless = ["int8"] if are_bytes(table.embeddings) else []
    return [(None, None), *((name, each) for name in STRENGTHS if name not in useless for each in STRENGTHS[name])]


def _usefulness(scores: Scores, by_task: bool) -> float:
    return scores.task.value if by_task and scores.task else scores.neighbours.value


def _is_useful(scores: Scores, plain: Scores, by_task: bool) -> bool:
    if not by_task:
        return scores.neighbours.value >= LEAST_OF_NEIGHBOURS
    return _usefulness(scores, True) - 0.5 >= LEAST_OF_TASK * (_usefulness(plain, True) - 0.5)


def _worth_confirming(candidates: list[Candidate], goal: Goal, by_task: bool) -> list[int]:
    """Return the places of the most useful candidates that look safe enough, and last of the safest among the rest.

    The search has few people, so an estimate under half of the limit will do where the interval is still too wide.
    """

    def promising(scores: Scores) -> bool:
        return all(bound.is_met or bound.row.value <= bound.limit / 2 for bound in scores.bounds(goal))

    places = [index for index, each in enumerate(candidates) if each.useful and promising(each.search)]
    places.sort(key=lambda index: -_usefulness(candidates[index].search, by_task))
    first, rest = places[: MOST_CONFIRMATIONS - 1], places[MOST_CONFIRMATIONS - 1 :]
    return first + sorted(rest, key=lambda index: candidates[index].search.advantage.bounds[1])[:1]


def _audit(job: AuditJob, released: Table, tries: int) -> Result:
    """Audit the rows as they will be written. They are their table's, since the embeddings before them were."""
    origin = job.data.origin.changed(protected=True).having({"rows": True})
    after = AuditJob.of(job.spec.model_copy(update={"tries": tries}), OwnData(released, origin))
    return compute(after.spec, after.data)


def _confirmed(search: Scores, result: Result, goal: Goal, informed: list[Row]) -> Scores:
    """Replace the risks that the search estimated. The usefulness stays, so that all candidates compare alike."""
    found = max(tested.linkages(result, goal, informed), key=lambda row: row.bounds[1], default=None)
    return replace(search, advantage=leak(result), linkage=found)


def _on_order(matched: Match) -> list[str]:
    return [OTHER_ORDER] * bool((np.diff(matched.owners[matched.owners >= 0]) < 0).any())


def _pieces(given: Embeddings, transform: Transform, numbers: np.ndarray, audited: np.ndarray) -> Iterator[np.ndarray]:
    """Yield every row behind the defence. Those that were audited keep the very noise that they had then."""
    start = 0
    for piece in given.pieces():
        protected, inside = transform(piece).astype(np.float32), (start <= numbers) & (numbers < start + len(piece))
        protected[numbers[inside] - start] = audited[inside]
        protected[given.survey.missing[start : start + len(piece)]] = np.nan
        start += len(piece)
        yield protected
