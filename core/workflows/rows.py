"""This module holds what `protect` needs to know of a table's embeddings."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from ..base.errors import LeaklabError
from ..base.passing import Goal
from ..base.progress import Progress
from ..cliff import own, tested
from ..cliff.parts import engine
from ..contract.auditing import AuditJob, Question
from ..contract.protection import Written
from ..data.own.alignment import Match
from ..data.own.embeddings import Embeddings
from ..data.own.packing import are_bytes
from ..data.own.sheet import Sheet
from ..data.tables import Table
from ..data.transform import Transform
from ..results import Result
from ..runs.runner import run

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
OTHER_ORDER = "The protected rows are in the order of the embeddings that you gave, which is not the table's."


class Rows:
    rules: Any = tested

    def __init__(self, sheet: Sheet, question: Question) -> None:
        if question.embeddings is None or callable(question.embeddings) or not question.sensitive:
            raise LeaklabError(
                "To protect, give the embeddings themselves (--embeddings) and a secret column (--sensitive), or a "
                "column of text (--text)."
            )
        spec, self.drawn, matched = own.draw(sheet, question)
        assert matched
        self.job, self.matched = AuditJob.of(spec, self.drawn.data), matched

    def audit(self, progress: Progress) -> Result:
        return run(self.job.spec, progress.nested, own=self.job.data)

    def trials(self, goal: Goal) -> Any:
        return engine("protection:Trials")(self.job.spec, self.job.data.content, goal.max_linkage is not None)

    def defences(self) -> list[tuple[str, float]]:
        """Rounding bytes to bytes would change nothing, and only hide their bits from our attack."""
        table = self.job.data.content
        assert isinstance(table, Table)
        assert table.embeddings is not None
        useless = ["int8"] if are_bytes(table.embeddings) else []
        return [(name, each) for name in STRENGTHS if name not in useless for each in STRENGTHS[name]]

    def written(self, transform: Transform, released: Any) -> Written:
        return stored_behind(self.matched, transform, self.drawn.vectors, released.embeddings)


def stored_behind(matched: Match, transform: Transform, numbers: np.ndarray, audited: np.ndarray) -> Written:
    """Return every stored vector behind the defence. Those with these numbers were audited, and keep that noise."""
    pieces = partial(_pieces, matched.embeddings, transform, numbers, audited)
    return Written(matched.embeddings, pieces, on_order(matched))


def on_order(matched: Match) -> list[str]:
    return [OTHER_ORDER] * bool((np.diff(matched.owners[matched.owners >= 0]) < 0).any())


def _pieces(given: Embeddings, transform: Transform, numbers: np.ndarray, audited: np.ndarray) -> Iterator[np.ndarray]:
    start = 0
    for piece in given.pieces():
        protected, inside = transform(piece).astype(np.float32), (start <= numbers) & (numbers < start + len(piece))
        protected[numbers[inside] - start] = audited[inside]
        protected[given.survey.missing[start : start + len(piece)]] = np.nan
        start += len(piece)
        yield protected
