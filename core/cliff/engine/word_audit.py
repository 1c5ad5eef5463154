"""This module measures how many of a note's content words come back."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...base import stats
from ...data.texts import WORDS
from ...results import Row
from ..notes.schema import CONTROL, SHUFFLED
from . import word_attack
from .note_audit import NoteAudit
from .word_attack import Classifier, Guesses, Search

TRUSTING = 300  # The attacker tests its search on this many notes of its own.


class WordAudit(NoteAudit):
    @cached_property
    def example_words(self) -> list[set[str]]:
        assert self.examples.texts is not None
        people = (self.lab.words[self.known[person]] for person in self.examples.people)
        return [
            word_attack.content_words(text) & words for text, words in zip(self.examples.texts, people, strict=True)
        ]

    @cached_property
    def guesses(self) -> int:
        return word_attack.guesses_for(self.example_words)

    @cached_property
    def classifier(self) -> Classifier:
        learning = self.examples.vectors, self.defended.transform.sigma, self.example_words
        return Classifier.fit(*learning, 1 if self.thorough else 0.3, self.seed, self.lab.device)

    @cached_property
    def search(self) -> Search:
        words = list(filter(word_attack.is_content, self.lab.encoder.vocabulary)) or ["note", "text"]
        return Search.over(words, self.signal(words), self.defended.transform.sigma, self.lab.device)

    @cached_property
    def trust(self) -> np.ndarray:
        picks = self.search.picks(self.noisy(self.examples.vectors[:TRUSTING]), self.guesses)
        return word_attack.trust_in(picks, self.example_words[:TRUSTING], set(self.classifier.words))

    @cached_property
    def readings(self) -> dict[str, Guesses]:
        """Return by attack the guesses for each of the targets' vectors. The last attack is the fullest."""
        likely = self.classifier.likeliest(self.targets.vectors, self.guesses)
        found = {"classifier": list(map(list, likely))}
        if self.thorough:
            found["search"] = picks = self.search.picks(self.targets.vectors, self.guesses)
            found["together"] = word_attack.together(likely, picks, self.trust, set(self.classifier.words))
        return found

    def rows(self) -> list[Row]:
        """A person's guesses are those of all of their vectors, and the baseline makes as many."""
        truth, sizes = self.lab.words[self.attacked.start : self.attacked.stop], np.bincount(self.targets.people)
        if sum(map(bool, truth)) < 2:
            return []

        def recall(guessed: Sequence[set[str]]) -> np.ndarray:
            return np.array(
                [len(some & words) / len(words) for some, words in zip(guessed, truth, strict=True) if words]
            )

        def by_person(guesses: Guesses, people: np.ndarray) -> list[set[str]]:
            found: list[set[str]] = [set() for _ in truth]
            for person, words in zip(people, guesses, strict=True):
                found[person].update(words[: self.guesses])
            return found

        found = {name: by_person(each, self.targets.people) for name, each in self.readings.items()}
        usual = [word for word, _ in word_attack.commonest(self.example_words)]
        blind = recall([set(usual[: len(each)]) for each in found["classifier"]])
        rows = [stats.mean_share("baseline_word_recall", blind)]
        for name, guessed in found.items():
            advantage = self.advantage(stats.mean_errors(1 - recall(guessed)), [stats.mean_errors(1 - blind)])
            rows += [row.placed(attack=name) for row in (stats.mean_share("word_recall", recall(guessed)), advantage)]
        shuffled = [guessed[person] for person in self.random("shuffle").permutation(len(sizes))]
        rows.append(stats.mean_share("word_recall", recall(shuffled)).placed(attack=SHUFFLED.name))
        return [row.placed(attribute=WORDS) for row in rows]

    def control(self) -> list[Row]:
        """Run the classifier on the same notes without any defence."""
        rows = self.undefended().rows()
        return [
            row.placed(attack=CONTROL.name)
            for row in rows
            if (row.metric, row["attack"]) == ("word_recall", "classifier")
        ]
