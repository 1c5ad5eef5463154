"""This module scores who is found, who is singled out, and which groups and people bear the most risk."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ...base import stats
from ...data.tables import Table
from ...results import Findings, Row
from ..spec import CROWD, SMALLEST_GROUP, CliffSpec
from ..verdict import NOT_TESTED
from .cells import classes
from .judge import Judge
from .linkage import link_informed
from .scoring import means, person_scores
from .threat import Recovery

GROUPING_COLUMNS = 5  # Where nothing is known, the first columns that are no secret make the groups.
THIRDS = {2: ("lower values", "higher values"), 3: ("lowest third", "middle third", "highest third")}
RANKS = ("commonest", "second commonest", "third commonest", "fourth commonest", "fifth commonest")


@dataclass(frozen=True)
class Risks:
    spec: CliffSpec
    table: Table
    targets: np.ndarray  # their numbers in the table
    judge: Judge
    picks: np.ndarray  # (K, people): the embedding picked for each of the first targets, among theirs

    @property
    def count(self) -> int:
        return int(self.picks.shape[1])

    @property
    def found(self) -> np.ndarray:
        return self.picks == np.arange(self.count)

    def linkage(self, computed: np.ndarray | None, released: np.ndarray) -> Findings:
        """`computed` are the targets' embeddings as an attacker with their rows and the encoder gets them."""
        rows = [stats.share("linkage", found, self.spec.tries).placed(k=k) for k, found in enumerate(self.found)]
        if computed is not None:
            picks = link_informed(computed[: self.count], released[: self.count])
            rows.append(stats.share("informed_linkage", picks == np.arange(self.count), self.spec.tries))
        return Findings(rows, {"found": self._in_crowd(self.found)} if self.spec.records else {})

    def without_embeddings(self, known_only: Recovery) -> Findings:
        singled = self._singled_out(known_only)
        rows = [stats.share("baseline_singling_out", each).placed(k=k) for k, each in enumerate(singled)]
        rows += [row.placed(attack="known_only") for row in self._by_subgroup(known_only)]
        return Findings([stats.exact("baseline_linkage", 1 / self.count, self.count), *rows])

    def subgroups(self) -> Findings:
        rows = [
            stats.share("subgroup_linkage", self.found[-1][members[: self.count]]).placed(subgroup=label)
            for label, (_, members) in self._groups.items()
            if members[: self.count].sum() >= SMALLEST_GROUP
        ]
        names = {label: name for label, (name, _) in self._groups.items() if self.spec.records and name != label}
        return Findings([row.placed(k=len(self.picks) - 1) for row in rows], {"subgroups": names})

    def after_reading(self, recovery: Recovery, attacker: str) -> Findings:
        """Join an attack's reading to the finding. Past the last K that it has, its last reading stands."""
        values = recovery.values[np.arange(len(self.picks)).clip(max=len(recovery.values) - 1)]
        truth, singled = self.judge.truth[: self.count], self._singled_out(Recovery(values))
        read = (self.judge.matches(values[:, : self.count], truth) | np.isnan(truth)).all(axis=-1)
        rows = []
        for k, picks in enumerate(self.picks):
            linked = means("linked_", person_scores(self.judge.columns, values[0, picks], truth))
            shares = stats.share("read_linkage", read[k] & self.found[k]), stats.share("singling_out", singled[k])
            rows += [row.placed(k=k) for row in (*linked, *shares)]
        details: dict[str, Any] = {"read": self._in_crowd(read)} if self.spec.records else {}
        if self.spec.risks and attacker == self.spec.attackers[-1]:
            details["risks"] = self._by_person(values[-1], singled[-1])
        return Findings(rows + self._by_subgroup(recovery), details)

    def _in_crowd(self, flags: np.ndarray) -> list[list[int]]:
        return [np.flatnonzero(each[:CROWD]).tolist() for each in flags]

    def _singled_out(self, recovery: Recovery) -> np.ndarray:
        """Tell at each K whose known attributes and recovered secrets, taken together, fit their row and no other."""
        truth = self.judge.truth[: self.count]
        known = self.table.values[self.targets[: self.count]][:, self.table.known]

        def alone(k: int, person: int) -> bool:
            alike = np.flatnonzero((known[:, :k] == known[person, :k]).all(axis=1))
            fits = self.judge.matches(recovery.values[k, person], truth[alike]) | np.isnan(truth[person])
            return alike[fits.all(axis=1)].tolist() == [person]

        return np.array([[alone(k, person) for person in range(self.count)] for k in range(len(recovery.values))])

    @cached_property
    def _groups(self) -> dict[str, tuple[str, np.ndarray]]:
        """By its label, this has each group's name and members. A label of a user's data holds none of its cells."""
        table = self.table
        others = [column for column in range(len(table.columns)) if column not in table.sensitive]
        groups = (group for column in table.known or others[:GROUPING_COLUMNS] for group in self._groups_of(column))
        return {
            label if self.spec.is_own else name: (name, members)
            for label, name, members in groups
            if members.sum() >= SMALLEST_GROUP
        }

    def _groups_of(self, index: int) -> Iterator[tuple[str, str, np.ndarray]]:
        column, cells = self.table.columns[index], self.table.values[:, index]
        codes = classes(column, cells, 3)
        if column.categories:
            for rank, code in zip(RANKS, np.argsort(-np.bincount(codes), kind="stable"), strict=False):
                yield f"{column.name}: {rank} value", f"{column.name}: {column.show(code)}", codes[self.targets] == code
            return
        for words, code in zip(THIRDS.get(len(used := np.unique(codes)), ()), used, strict=False):
            span = dict.fromkeys(column.show(end(cells[codes == code])) for end in (np.min, np.max))
            yield f"{column.name}: {words}", f"{column.name}: {' to '.join(span)}", codes[self.targets] == code

    def _by_subgroup(self, recovery: Recovery) -> list[Row]:
        scores = person_scores(self.judge.columns, recovery.values[-1], self.judge.truth)
        return [
            row.placed(subgroup=label, k=len(recovery.values) - 1)
            for label, (_, members) in self._groups.items()
            for row in means("subgroup_", scores, members)
            if (row.n or 0) >= SMALLEST_GROUP
        ]

    def _by_person(self, values: np.ndarray, singled: np.ndarray) -> list[dict[str, Any]]:
        """Say what happened to each target at the last K. None stands for a blank."""
        table, read = self.table, self.judge.matches(values, self.judge.truth)
        places = self.targets if table.places is None else table.places[self.targets]

        def line(person: int) -> dict[str, Any]:
            sought = table.known and person < self.count
            fates = {"found": self.found[-1], "singled out": singled}
            outcome: dict[str, Any] = {
                name: bool(each[person]) if sought else NOT_TESTED for name, each in fates.items()
            }
            for secret in self.judge.secrets:
                scored = np.isfinite(secret.truth[person])
                outcome[f"read: {secret.column.name}"] = bool(read[person, secret.place]) if scored else None
            name = table.ids and ("id" if table.ids[0] in ("row", *outcome) else table.ids[0])
            whose = {name: table.ids[1 + self.targets[person]]} if name and table.ids else {}
            return {"row": int(places[person]) + 1, **whose, **outcome}

        return [line(person) for person in np.argsort(places, kind="stable")]
