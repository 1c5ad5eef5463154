"""This module reads a note's content words back from its vector, in two ways and in both together.

A classifier has one logistic output for each word of the attacker's own notes. A search needs no notes: it explains the
vector as a sum of single words' vectors, by orthogonal matching pursuit, and so finds words that no example held.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from ...data.redaction import words_in
from ...engine.products import linear
from ...engine.tensors import generator

# A chunk gets this many guesses for every so many content words that chunks usually have.
GUESSES = 8
USUAL_WORDS = 4.5
FEWEST_EXAMPLES, MOST_OUTPUTS = 2, 4000  # The classifier learns the commonest words that so many examples hold.
BATCH, STEPS, RATE, DECAY = 256, 400, 0.02, 0.05
MOST_PICKS, TARGETS = 16, 256  # The search picks at most this many words, for this many vectors at once.
Guesses = list[list[str]]  # Each vector has some, with the likeliest first.


def is_content(word: str) -> bool:
    return word not in ENGLISH_STOP_WORDS and not any(map(str.isdigit, word)) and (len(word) > 2 or not word.isascii())


def content_words(text: str) -> set[str]:
    return set(filter(is_content, words_in(text)))


def guesses_for(examples: Sequence[set[str]]) -> int:
    """Return the guesses for each chunk. With only eight, a long note would seem safe for being long."""
    return GUESSES * max(1, round(float(np.mean([len(each) for each in examples])) / USUAL_WORDS))


def commonest(examples: Sequence[set[str]]) -> list[tuple[str, int]]:
    return sorted(Counter(word for each in examples for word in each).items(), key=lambda pair: (-pair[1], pair[0]))


def whitening(vectors: np.ndarray, sigma: float, shrinkage: float) -> np.ndarray:
    """Return the matrix that whitens those vectors once noise of that deviation is added."""
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(vectors, rowvar=False)))
    variances = variances.clip(min=0) + sigma**2
    return (axes / np.sqrt(variances + shrinkage * variances.mean() + 1e-12)).astype(np.float32)


@dataclass(frozen=True)
class Classifier:
    words: list[str]
    weights: np.ndarray  # (words, width)
    bias: np.ndarray

    @classmethod
    def fit(
        cls,
        signal: np.ndarray,
        sigma: float,
        examples: Sequence[set[str]],
        effort: float,
        seed: int,
        device: torch.device,
    ) -> Self:
        """Train on the examples' vectors without noise, to which fresh noise is added in every step."""
        counts = [pair for pair in commonest(examples)[:MOST_OUTPUTS] if pair[1] >= FEWEST_EXAMPLES] or [("", 1)]
        places, white = {word: place for place, (word, _) in enumerate(counts)}, whitening(signal, sigma, 0.3)
        held = torch.zeros(len(examples), len(places), dtype=torch.bool)
        for row, words in zip(held, examples, strict=True):
            row[[places[word] for word in words if word in places]] = True
        arrays = signal - signal.mean(axis=0), white.T
        (x, whiten), y, random = (
            (torch.tensor(each, device=device) for each in arrays),
            held.to(device),
            generator(seed),
        )
        weights = torch.zeros(len(places), len(white), device=device)
        bias = torch.tensor([count / (len(examples) + 1) for _, count in counts], device=device).logit()
        groups: list[dict[str, Any]] = [{"params": [weights]}, {"params": [bias], "weight_decay": 0}]
        optimiser, steps = torch.optim.AdamW(groups, RATE, weight_decay=DECAY), math.ceil(effort * STEPS)
        for step in range(steps):
            optimiser.param_groups[0]["lr"], optimiser.param_groups[1]["lr"] = (
                each * RATE * (1 - step / steps) for each in (1, 5)
            )
            batch = torch.randint(len(x), (BATCH,), generator=random).to(device)
            noise = sigma * torch.randn(BATCH, len(white), generator=random).to(device) if sigma else 0
            seen = linear(x[batch] + noise, whiten)
            slopes = linear(seen, weights, bias).sigmoid_().sub_(y[batch].float())
            weights.grad, bias.grad = linear(slopes.T, seen.T) / BATCH, slopes.mean(dim=0)
            optimiser.step()
        whole = weights.cpu().numpy() @ white.T
        return cls(list(places), whole, bias.cpu().numpy() - whole @ signal.mean(axis=0))

    def likeliest(self, vectors: np.ndarray, count: int) -> list[dict[str, float]]:
        """Return each vector's likeliest words, with their probabilities."""
        chances = linear(*map(torch.from_numpy, (vectors, self.weights, self.bias))).sigmoid_()
        values, places = (each.tolist() for each in chances.topk(min(count, len(self.words))))
        return [
            {self.words[place]: value for place, value in zip(*row, strict=True)}
            for row in zip(places, values, strict=True)
        ]


@dataclass(frozen=True)
class Search:
    words: list[str]
    centre: np.ndarray
    white: np.ndarray
    atoms: torch.Tensor  # (words, width), whitened and of length 1

    @classmethod
    def over(cls, words: list[str], signal: np.ndarray, sigma: float, device: torch.device) -> Self:
        """`signal` holds each single word's vector, as it would be released without noise."""
        centre, white = signal.mean(axis=0), whitening(signal, sigma, 0.02)
        atoms = linear(torch.from_numpy(signal - centre), torch.from_numpy(white.T)).to(device)
        return cls(words, centre, white, torch.nn.functional.normalize(atoms))

    def picks(self, vectors: np.ndarray, count: int) -> Guesses:
        whitened = torch.tensor((vectors - self.centre) @ self.white, device=self.atoms.device)
        places = torch.cat([self._pursue(some, min(count, MOST_PICKS)) for some in whitened.split(TARGETS)])
        return [[self.words[place] for place in row] for row in places.tolist()]

    def _pursue(self, rest: torch.Tensor, count: int) -> torch.Tensor:
        """Pick the word that best explains what is left, and take its part out, by Gram and Schmidt's method."""
        picks, basis = [], rest.new_zeros(len(rest), 0, rest.shape[1])
        for _ in range(count):
            picks.append(linear(rest, self.atoms).argmax(dim=1))
            atom = self.atoms[picks[-1]][:, None]
            new = torch.nn.functional.normalize(atom - atom @ basis.mT @ basis, dim=2)
            rest, basis = rest - (rest[:, None] @ new.mT @ new)[:, 0], torch.cat([basis, new], dim=1)
        return torch.stack(picks, dim=1)


def trust_in(picks: Guesses, truth: Sequence[set[str]], classified: set[str]) -> np.ndarray:
    """Return how often the search's first, second and later picks are right, where the classifier lacks the word."""
    new = np.array([[word not in classified for word in row] for row in picks])
    right = np.array([[word in words for word in row] for row, words in zip(picks, truth, strict=True)])
    return (new & right).sum(axis=0) / (new.sum(axis=0) + 1)


def together(likely: list[dict[str, float]], picks: Guesses, trust: np.ndarray, classified: set[str]) -> Guesses:
    """Rank the classifier's words beside those that only the search can name."""
    found = []
    for chances, row in zip(likely, picks, strict=True):
        both = {
            word: share for word, share in zip(row[::-1], trust[::-1], strict=True) if word not in classified
        } | chances
        found.append(sorted(both, key=both.__getitem__, reverse=True))
    return found
