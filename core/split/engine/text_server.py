"""This module measures what a language model is still good for behind a lossy link, to a server that adapts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from sklearn.covariance import shrunk_covariance
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ...base import stats
from ...engine.products import linear
from ...results import Row
from .language import LanguageModel

SENTENCES = 8  # Each token has a logit for the whole vocabulary, so a batch is small.
SHRINKAGES, HELD_OUT = (1e-3, 0.01, 0.1, 0.3, 0.9), 5  # The classifier chooses among these, on one row in five.


def next_words(
    model: LanguageModel, sentences: Sequence[Sequence[int]], cut: int = 0, received: Sequence[Tensor] = ()
) -> list[np.ndarray]:
    """Return the model's likeliest next token after each token, from the states received at a cut if any are given."""
    order, found = sorted(range(len(sentences)), key=lambda index: len(sentences[index])), dict[int, np.ndarray]()
    for start in range(0, len(order), SENTENCES):
        batch = order[start : start + SENTENCES]
        states = pad_sequence([received[index] for index in batch], True) if received else None
        answers = model.answer(model.padded([sentences[index] for index in batch]), cut, states).cpu().numpy()
        found |= {index: row[: len(sentences[index])] for index, row in zip(batch, answers, strict=True)}
    return [found[index] for index in range(len(sentences))]


def agreement(metric: str, answers: Sequence[np.ndarray], usual: Sequence[np.ndarray]) -> Row:
    return stats.mean_share(metric, [np.mean(one == other) for one, other in zip(answers, usual, strict=True)])


@dataclass(frozen=True)
class Denoiser:
    """This is the linear map that best gives the states back from what is received (a Wiener filter)."""

    weights: Tensor
    bias: Tensor

    @classmethod
    def fit(cls, states: Tensor, signal: Tensor, deviation: float) -> "Denoiser":
        """Fit on clean states and their signal, to which noise of that deviation will be added."""
        x, y = (signal - signal.mean(dim=0)).T, (states - states.mean(dim=0)).T
        gram, cross = ((linear(x, each) / len(states)).cpu().double() for each in (x, y))
        ridge = deviation**2 + 1e-6 * gram.diagonal().mean()
        weights = torch.linalg.solve(gram + ridge * torch.eye(len(gram)), cross).T.float().to(states.device)
        return cls(weights, states.mean(dim=0) - weights @ signal.mean(dim=0))

    def __call__(self, received: Tensor) -> Tensor:
        return linear(received, self.weights, self.bias)


def intent_accuracy(traffic: np.ndarray, labels: np.ndarray, tests: int) -> Row:
    """Train a classifier on the mean of each sentence's traffic, and score it on the first ones."""
    x, y, held = traffic[tests:].astype(float), labels[tests:], (len(labels) - tests) // HELD_OUT
    tried = _discriminants(x[held:], y[held:], x[:held], SHRINKAGES)
    best = SHRINKAGES[int(np.argmax([np.sum(answers == y[:held]) for answers in tried]))]
    return stats.share("accuracy", _discriminants(x, y, traffic[:tests], [best])[0] == labels[:tests])


def _discriminants(x: np.ndarray, y: np.ndarray, asked: np.ndarray, shrinkages: Sequence[float]) -> list[np.ndarray]:
    """Return the answers of linear discriminant analysis, with each shrinkage of the covariance within classes."""
    classes, members, counts = np.unique(y, return_inverse=True, return_counts=True)
    means = np.stack([x[members == each].mean(axis=0) for each in range(len(classes))])
    within, answers = np.cov(x - means[members], rowvar=False, bias=True), []
    for shrinkage in shrinkages:
        weights = np.linalg.solve(shrunk_covariance(within, shrinkage) + 1e-12 * np.eye(len(within)), means.T)
        answers.append(classes[(asked @ weights - (means * weights.T).sum(axis=1) / 2 + np.log(counts)).argmax(axis=1)])
    return answers
