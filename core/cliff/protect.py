"""This module searches the defences for the most useful release that meets a user's limit, and confirms it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ..base.errors import LeaklabError
from ..base.passing import Goal
from ..base.progress import Progress
from ..contract.auditing import AuditJob, Question
from ..contract.protection import LEAST_OF_NEIGHBOURS, LEAST_OF_TASK, Candidate, Protection, Scores
from ..data.own.alignment import match
from ..data.own.embeddings import Embeddings
from ..data.own.large import open_embeddings
from ..data.own.sheet import Sheet
from ..data.own.uploads import OwnData
from ..data.tables import Table
from ..data.transform import Transform
from ..results import Result, Row
from .own import prepare_rows
from .parts import engine
from .text import defence_name
from .verdict import leak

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
MOST_CONFIRMATIONS = 4  # Each is another chance of a false pass.
NO_TASK = "The target cannot be predicted from these embeddings, so usefulness is the share of nearest neighbours kept."
OTHER_ORDER = "The protected rows are in the order of the embeddings that you gave, which is not the table's."


def protect(sheet: Sheet, question: Question, goal: Goal, run: Callable[..., Result], progress: Progress) -> Protection:
    if question.embeddings is None or callable(question.embeddings) or not question.sensitive:
        raise LeaklabError(
            "To protect, give the embeddings themselves (--embeddings) and a secret column (--sensitive)."
        )
    given = open_embeddings(question.embeddings, sheet.ids.name if sheet.ids else None)
    job, rows = prepare_rows(sheet, replace(question, embeddings=given))
    order, (searching, confirming) = match(sheet, given).own, progress.split(3, 2)
    trials = engine("protection:Trials")(job.spec, job.data.content, goal.max_linkage is not None)
    candidates = []
    tried = [(None, None), *((defence, each) for defence, strengths in STRENGTHS.items() for each in strengths)]
    for (defence, strength), part in searching.each(tried):
        part.named(f"Trying: {(name := defence_name(defence, strength))}")
        transform = trials.fit(defence, strength)
        scores = trials.attack(defence, transform, transform(trials.embeddings), confirming=False)
        candidates.append(Candidate(name, defence, strength, scores))
    plain = candidates[0].search
    by_task = plain.task is not None and plain.task.bounds[0] > 0.5
    candidates = [replace(each, useful=_is_useful(each.search, plain, by_task)) for each in candidates]
    notes = [NO_TASK] * bool(plain.task and not by_task)
    for index, part in confirming.each(_worth_confirming(candidates, goal, by_task)):
        candidate = candidates[index]
        part.named(f"Confirming on other people: {candidate.name}")
        transform = trials.fit(candidate.defence, candidate.strength)
        released = _release(transform, trials.embeddings, order[rows])
        scores = trials.attack(candidate.defence, transform, released, confirming=True)
        candidates[index] = candidate = replace(candidate, confirmation=scores)
        if not _is_met(goal, scores.advantage, scores.linkage):
            continue
        after = _with_embeddings(job, released)
        result = run(after.spec, own=after.data)
        if _is_met(goal, leak(result), None):  # The file must also pass an ordinary audit, which learns from more rows.
            candidates[index] = replace(candidate, chosen=True)
            notes += [OTHER_ORDER] * (not np.array_equal(order, np.arange(len(given.vectors))))
            pieces = partial(_pieces, given, transform, order[rows], released)
            return Protection(goal, candidates, by_task, result, notes, transform, pieces)
    return Protection(goal, candidates, by_task, run(job.spec, own=job.data), notes)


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
        hoped = replace(scores.advantage, high=min(scores.advantage.bounds[1], 2 * scores.advantage.value))
        return _is_met(goal, hoped, scores.linkage and replace(scores.linkage, high=scores.linkage.value))

    places = [index for index, each in enumerate(candidates) if each.useful and promising(each.search)]
    places.sort(key=lambda index: -_usefulness(candidates[index].search, by_task))
    first, rest = places[: MOST_CONFIRMATIONS - 1], places[MOST_CONFIRMATIONS - 1 :]
    return first + sorted(rest, key=lambda index: candidates[index].search.advantage.bounds[1])[:1]


def _release(transform: Transform, embeddings: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """Rows that share one embedding in the file share one draw of the noise."""
    _, firsts, places = np.unique(numbers, return_index=True, return_inverse=True)
    return transform(embeddings[firsts]).astype(np.float32)[places]


def _with_embeddings(job: AuditJob, released: np.ndarray) -> AuditJob:
    assert isinstance(job.data.content, Table)
    origin = job.data.origin
    notes = (*origin.notes, "This audit is of the embeddings after protection.")
    data = OwnData(replace(job.data.content, embeddings=released), origin.model_copy(update={"notes": notes}))
    return AuditJob.of(job.spec, data)


def _pieces(given: Embeddings, transform: Transform, numbers: np.ndarray, audited: np.ndarray) -> Iterator[np.ndarray]:
    """Yield every row behind the defence. Those that were audited keep the very noise that they had then."""
    start = 0
    for piece in given.pieces():
        protected, inside = transform(piece).astype(np.float32), (start <= numbers) & (numbers < start + len(piece))
        protected[numbers[inside] - start] = audited[inside]
        start += len(piece)
        yield protected


def _is_met(goal: Goal, advantage: Row, linkage: Row | None) -> bool:
    linked = linkage is not None and goal.max_linkage is not None and linkage.bounds[1] > goal.max_linkage
    return advantage.bounds[1] <= goal.max_advantage and not linked
