"""This module searches the defences for the most useful release that meets a user's limit, and confirms it."""

from dataclasses import replace
from typing import Any, Protocol

from ..base.passing import Goal, Tested, rule
from ..base.progress import Progress
from ..cliff import tested
from ..cliff.verdict import worst
from ..cliff.view.wording import defence_name
from ..contract.auditing import AuditJob
from ..contract.protection import LEAST_OF_NEIGHBOURS, LEAST_OF_TASK, Candidate, Protection, Scores, Written
from ..data.own.uploads import OwnData
from ..data.transform import Transform
from ..results import Result
from ..runs.runner import compute

MOST_CONFIRMATIONS = 4  # Each widens the interval of them all.
NO_TASK = "The target cannot be predicted from these embeddings, so usefulness is the share of nearest neighbours kept."


class Subject(Protocol):
    """This is what is to be protected: the embeddings of a table's rows, or notes."""

    job: AuditJob
    rules: Any  # This module has the `record` of a test, its `conditions`, and a way to have its values `spelled`.

    def audit(self, progress: Progress) -> Result:
        """Audit it as it is, and store that."""

    def trials(self, goal: Goal) -> Any:
        """Return the engine's object that fits a defence, and attacks it for the search."""

    def defences(self) -> list[tuple[str, float]]: ...

    def written(self, transform: Transform, released: Any) -> Written:
        """Return all of its vectors behind a defence, given the sample on which that was confirmed."""


def search(subject: Subject, goal: Goal, progress: Progress) -> tuple[Protection, Written | None]:
    """Return the outcome, and what is to be written. The audit of a protected release is not stored yet."""
    auditing, searching, confirming = progress.split(1, 6, 3)
    before, rules = subject.audit(auditing), subject.rules
    unspelled, spelled = (
        rule(Tested([], [*rules.conditions(each)])) for each in (before, rules.spelled(before, subject.job.data))
    )
    found = Protection(
        goal, [], False, before, replace(unspelled, context=rules.record(before, goal).context), spelled.missing
    )
    if found.missing:
        return found, None
    trials = subject.trials(goal)
    tried = [
        trials.tried(defence_name(*each), *each, part)
        for each, part in searching.each([(None, None), *subject.defences()])
    ]
    found, released = _confirm(_with_candidates(found, tried), subject, trials, confirming)
    if not found.transform:
        return found, None
    written = subject.written(found.transform, released)
    notes, width = found.notes + written.notes, released.embeddings.shape[1]
    return replace(found, pieces=written.pieces, width=width, notes=notes, ids=written.layout.ids), written


def _with_candidates(found: Protection, tried: list[Candidate]) -> Protection:
    """Settle what usefulness means, and mark the candidates that have enough of it."""
    plain = tried[0].search
    by_task = plain.task is not None and plain.task.bounds[0] > 0.5
    candidates = [replace(each, useful=_is_useful(each.search, plain, by_task)) for each in tried]
    return replace(found, candidates=candidates, by_task=by_task, notes=[NO_TASK] * bool(plain.task and not by_task))


def _confirm(found: Protection, subject: Subject, trials: Any, progress: Progress) -> tuple[Protection, Any]:
    """Audit the likeliest candidates until one passes, and return its audited sample."""
    candidates, places = list(found.candidates), _worth_confirming(found.candidates, found.goal, found.by_task)
    for index, part in progress.each(places):
        candidate = candidates[index]
        part.named(f"Confirming on other people: {candidate.name}")
        transform, released = trials.released(candidate.defence, candidate.strength)
        result, informed = _audit(subject.job, released, len(places)), trials.informed(transform, released, len(places))
        record = subject.rules.record(result, found.goal, informed)
        ruling, linked = rule(record), tested.linkages(result, found.goal, informed)
        # The usefulness stays as the search measured it, so that all candidates compare alike.
        leaks = [bound.row for bound in record.bounds if bound.row not in linked] or [candidate.search.advantage]
        scores = replace(
            candidate.search, advantage=worst(leaks), linkage=max(linked, key=lambda row: row.bounds[1], default=None)
        )
        candidates[index] = replace(candidate, confirmation=scores, chosen=ruling.passed, missing=list(ruling.missing))
        if ruling.passed:
            return replace(found, candidates=candidates, result=result, ruling=ruling, transform=transform), released
    return replace(found, candidates=candidates), None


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


def _audit(job: AuditJob, released: Any, tries: int) -> Result:
    """Audit the rows as they will be written. They are their table's, since the embeddings before them were."""
    origin = job.data.origin.changed(protected=True).having({"rows": True})
    after = AuditJob.of(job.spec.model_copy(update={"tries": tries}), OwnData(released, origin))
    return compute(after.spec, after.data)
