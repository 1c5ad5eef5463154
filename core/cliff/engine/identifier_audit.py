"""This module measures how well names and numbers on a list are matched to the notes that hold them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...base import stats
from ...data.redaction import key_of
from ...results import Row
from ..notes.schema import CONTROL, SHUFFLED
from ..verdict import worst
from . import identifier_attack
from .note_audit import PLANTED, NoteAudit
from .note_encoder import Chunks

MOST_LISTED = 500  # So many people's identifiers are on the attacker's list.
METRICS = ("identifier_match", "identifier_auc")
Mentions = list[tuple[str, bool]]  # Each person has a value, which a note of theirs may hold.


@dataclass(frozen=True)
class Listing:
    """This is the attacker's list, and whose value is which."""

    values: list[str]
    holders: np.ndarray  # So many of the targets have each value.
    people: list[int]  # These targets are scored,
    truth: np.ndarray  # and these are the numbers of their values.

    @classmethod
    def of(cls, mentions: Mentions) -> "Listing":
        """Score those whose notes hold their value, since the others would dilute the leak. If none does, score all."""
        listed = sorted((each for each in enumerate(mentions) if each[1][0]), key=lambda each: not each[1][1])[
            :MOST_LISTED
        ]
        keys = Counter(key_of(value) for _, (value, _) in listed)
        spelled = {key_of(value): value for _, (value, _) in listed}
        places = {key: place for place, key in enumerate(keys)}
        people = [person for person, (_, held) in listed if held]
        people = people or [person for person, _ in listed]
        truth = np.array([places[key_of(mentions[person][0])] for person in people])
        return cls([spelled[key] for key in keys], np.array(list(keys.values())), people, truth)

    def chances(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return identifier_attack.chances(scores, self.truth[: len(scores)], self.holders)


class IdentifierAudit(NoteAudit):
    def rows(self) -> list[Row]:
        columns = zip(self.lab.corpus.identifier_names, self.lab.mentions, strict=True)
        return [row.placed(attribute=name) for name, mentions in columns for row in self._rows(mentions)]

    def _rows(self, mentions: Mentions) -> Iterator[Row]:
        listing = Listing.of(mentions[self.attacked.start : self.attacked.stop])
        if len(listing.values) < 2:
            return
        known = [key_of(mentions[person][0]) for person in self.known]
        seen = np.array(list(map(key_of, listing.values)))[:, None] == np.array(known)  # (values, known people)
        guesses = (np.tile(each, (len(listing.truth), 1)) for each in (seen.sum(axis=1), np.zeros(len(seen))))
        baselines = list(zip(*map(listing.chances, guesses), strict=True))
        for metric, both in zip(METRICS, baselines, strict=True):
            yield stats.mean_share(f"baseline_{metric}", max(both, key=lambda each: each.mean()))
        attacks = {"matching": self._matched(self._signatures(mentions, listing), self.targets)[listing.people]}
        if seen.any(axis=1)[listing.truth].mean() > 0.5:  # Values that recur, such as a clinic's, can be learned too.
            means = self.examples.means
            learned = (seen @ means + means.mean(axis=0)) / (1 + seen.sum(axis=1, keepdims=True))
            attacks["learned"] = self._matched(learned, self.targets)[listing.people]
        for name, scores in attacks.items():
            yield from (row.placed(attack=name) for row in self._judged(listing.chances(scores), baselines))
        if self.thorough:
            plain, openings = self.undefended(), [f"{listing.values[place]}: " for place in listing.truth[:PLANTED]]
            controls = {
                SHUFFLED: self.random("shuffle").permutation(attacks["matching"]),
                CONTROL: plain._matched(plain._signatures(mentions, listing), self.planted(openings)),
            }
            for label, scores in controls.items():
                yield stats.mean_share(METRICS[0], listing.chances(scores)[0]).placed(attack=label.name)

    def _judged(self, found: Sequence[np.ndarray], baselines: Sequence[Sequence[np.ndarray]]) -> list[Row]:
        """A shorter list is easier to pick from, so the advantage is the greater of those on both lists."""
        gains = (
            self.advantage(stats.mean_errors(1 - hits), [stats.mean_errors(1 - each) for each in both])
            for hits, both in zip(found, baselines, strict=True)
        )
        return [*map(stats.mean_share, METRICS, found), worst(gains)]

    def _signatures(self, mentions: Mentions, listing: Listing) -> np.ndarray:
        """The made-up notes are never redacted, since the attacker looks for what a redaction missed."""
        corpus, notes = self.lab.corpus, self.lab.notes_of(self.known)
        values = [mentions[person][0] for person in corpus.people[notes]]
        frames = identifier_attack.carriers([corpus.texts[note] for note in notes], values)
        made_up = self.signal([f"{before}{value}{after}" for value in listing.values for before, after in frames])
        return np.asarray(made_up.reshape(len(listing.values), len(frames), -1).mean(axis=1))

    def _matched(self, signatures: np.ndarray, targets: Chunks) -> np.ndarray:
        return identifier_attack.matched(signatures, self.examples.vectors, self.defended.transform.sigma, targets)
