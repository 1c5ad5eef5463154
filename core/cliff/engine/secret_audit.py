"""This module measures how well the holders of a phrase, or of a secret column's value, are told from the others."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...base import stats
from ...base.stats import Errors
from ...results import Row
from ..notes.schema import CONTROL, SHUFFLED, phrase_name
from ..verdict import FEWER
from . import identifier_attack, secret_attack
from .judge import FEWEST_TESTED
from .note_audit import PLANTED, NoteAudit
from .note_encoder import Chunks


class SecretAudit(NoteAudit):
    def rows(self) -> Iterator[Row]:
        """Attack every phrase and every group of a secret column, and again with a quarter of the examples."""
        corpus, taught, truth = self.lab.corpus, self.lab.held[self.known], self.lab.held[self.attacked]
        if not truth.shape[1]:
            return
        groups = [(name, group.label) for name, _, group in corpus.tested_groups(self.lab.spec.rarest)]
        places = [*((phrase_name(place), None) for place in range(len(corpus.phrases))), *groups]
        examples, quarter = self.examples.holding(self.noisy(self.examples.vectors)).means, len(taught) // 4
        found = secret_attack.probes(examples, taught, self.targets, self.thorough)
        fewer = secret_attack.probes(examples[:quarter], taught[:quarter], self.targets, True) if self.thorough else {}
        for place, (name, group) in enumerate(places):
            filled, scores = ~np.isnan(truth[:, place]), {attack: each[:, place] for attack, each in found.items()}
            held, metric = truth[filled, place] > 0, "auc" if group else "phrase_auc"
            if min(held.sum(), (~held).sum(), np.nansum(taught[:, place])) < FEWEST_TESTED:
                continue
            scores |= {} if group else {"made_up": self._phrase_filter(corpus.phrases[place], self.targets)}
            at, chance = {"attribute": name, "group": group}, [Errors(0.5, math.inf, np.zeros(len(held)))]
            yield stats.exact(f"baseline_{metric}", 0.5, len(held)).placed(**at)
            for attack, each in scores.items():
                errors = stats.ranking_errors(each[filled], held)
                yield from (
                    row.placed(attack=attack, **at) for row in (errors.score(metric), self.advantage(errors, chance))
                )
            for attack, each in fewer.items():
                gain = self.advantage(stats.ranking_errors(each[filled, place], held), chance)
                yield replace(gain, metric=FEWER).placed(attack=attack, **at)
            if self.thorough:
                shuffled = self.random("shuffle").permutation(scores["linear"][filled])
                yield stats.auc(metric, shuffled, held).placed(attack=SHUFFLED.name, **at)
            if self.thorough and not group:
                yield self._phrase_control(corpus.phrases[place]).placed(attack=CONTROL.name, **at)

    def _phrase_filter(self, phrase: str, targets: Chunks) -> np.ndarray:
        """Write the phrase into notes of the attacker's, and look for what it adds to them."""
        assert self.examples.texts is not None
        notes = list(self.examples.texts[:PLANTED])
        added = (self.signal(secret_attack.written_in(notes, phrase, self.random("phrase"))) - self.signal(notes)).mean(
            0
        )
        signatures, sigma = np.stack([added, -added]), self.defended.transform.sigma
        return identifier_attack.matched(signatures, self.examples.vectors, sigma, targets)[:, 0]

    def _phrase_control(self, phrase: str) -> Row:
        planted = self.planted([f"{phrase} " * (place % 2) for place in range(PLANTED)])
        return stats.auc("phrase_auc", self.undefended()._phrase_filter(phrase, planted), np.arange(planted.count) % 2)
