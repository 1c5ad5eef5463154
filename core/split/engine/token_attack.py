"""This module reads a sentence back from what a language model's first blocks send.

The attacker holds those blocks, which are public. A linear map proposes tokens for each position, and the blocks check
them from left to right: the right token, after the right prefix, gives the very state that was sent. This is the idea
of SipIt (Nikolaou and others, 2025), with the proposals in place of its gradient search. Shapes are as in `language`,
and V is the number of tokens in the vocabulary.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ...engine.products import linear
from .language import LanguageModel, Prefix

SENTENCES, CANDIDATES = 32, 512  # So many are searched together, and so many go through the blocks at once.
FIRST, FIRST_IN_NOISE, GROWTH = 6, 24, 4  # The search checks this many tokens, and then ever more by this factor.
WIDEST_IF_LOSSY = 256  # After one wrong token nothing fits again, so a lossy link is never searched in full.
EXACT = 1e-8  # A state fits if its squared error is this share of a state's squared length, beyond any noise.
DOUBT = 0.2  # An earlier token may be wrong, so a check allows for this share of what the context adds to a state.
RIDGE, SMOOTHING = 1e-3, 5


@dataclass(frozen=True)
class Link:
    """The client does this to its states before it sends them. `sigma` is in units of their root mean square."""

    cut: int
    sigma: float = 0
    bits: int = 0

    def rounded(self, states: Tensor) -> Tensor:
        """Round each state to that many bits a number, on a scale of its own."""
        if not self.bits:
            return states
        step = states.abs().amax(dim=-1, keepdim=True).clamp(min=1e-30) / (2 ** (self.bits - 1) - 1)
        return (states / step).round() * step


@dataclass(frozen=True)
class LinearMap:
    """This models a state as a linear map of its token's embedding, plus Gaussian context."""

    mean: Tensor  # (d,), of the states
    centre: Tensor  # of the embeddings
    weights: Tensor  # (d, embedding), into the axes below
    axes: Tensor  # (d, d), one in each row. The context is independent along them,
    variances: Tensor  # (d,), and has these variances.

    @classmethod
    def fit(cls, embeddings: Tensor, states: Tensor) -> "LinearMap":
        """Fit by ridge regression. The small solutions are found on the CPU, since not every GPU has float64."""
        x, y = embeddings - embeddings.mean(dim=0), states - states.mean(dim=0)
        gram = linear(x.T, x.T).cpu().double()
        gram += RIDGE * gram.diagonal().mean() * torch.eye(len(gram))
        weights = torch.linalg.solve(gram, linear(x.T, y.T).cpu().double()).T.float().to(x.device)
        context = (y - linear(x, weights)).T
        variances, axes = torch.linalg.eigh(linear(context, context).cpu().double() / len(x))
        axes, variances = axes.T.float().to(x.device), variances.clamp(min=1e-4 * variances.mean()).float().to(x.device)
        return cls(states.mean(dim=0), embeddings.mean(dim=0), axes @ weights, axes, variances)


class Prior:
    """This is the attacker's guess of the next token: half the language model's, and half from its own sentences."""

    def __init__(self, model: LanguageModel, sentences: Sequence[Sequence[int]]) -> None:
        self.model, self.followers = model, defaultdict[int, Counter[int]](Counter)
        for before, token in (pair for tokens in sentences for pair in pairwise([model.start, *tokens])):
            self.followers[before][token] += 1
        counts = torch.tensor([token for tokens in sentences for token in tokens]).bincount(None, len(model.embeddings))
        self.common = (counts + 0.1) / (counts + 0.1).sum()

    def log_probabilities(self, prefix: Prefix) -> Tensor:
        counts = SMOOTHING * self.common.repeat(len(prefix.tokens), 1)
        for row, before in zip(counts, prefix.tokens[:, -1].tolist(), strict=True):
            row[list(self.followers[before])] += torch.tensor(list(self.followers[before].values()))
        own = (counts / counts.sum(dim=1, keepdim=True)).to(prefix.tokens.device)
        return ((prefix.next_logits()[:, : len(self.common)].softmax(dim=-1) + own) / 2).log()

    def guess(self, length: int) -> list[int]:
        """Return what the attacker reads without any traffic."""
        prefix = self.model.prefix(1)
        for _ in range(length):
            prefix.append(self.log_probabilities(prefix).argmax(dim=-1))
        return prefix.tokens[0, 1:].tolist()


class Attack:
    """This class attacks one link, whose noise has that deviation. `power` is a state's usual squared length."""

    def __init__(self, prior: Prior, link: Link, fitted: LinearMap, deviation: float, power: float) -> None:
        self.model, self.prior, self.link, self.fitted = prior.model, prior, link, fitted
        width, noise = len(fitted.mean), deviation**2
        self.tolerance = EXACT * power + noise * (width + 3 * math.sqrt(2 * width))
        self.checking = (DOUBT * fitted.variances + noise).rsqrt()[:, None] * fitted.axes
        scale = (fitted.variances + noise).rsqrt()[:, None]
        self.whitening, self.map = scale * fitted.axes, scale * fitted.weights
        means = (linear(some - fitted.centre, self.map) for some in self.model.embeddings.split(4096))
        self.bias = torch.cat([-each.square().sum(dim=1) / 2 for each in means])

    def read(self, traffic: Sequence[Tensor]) -> list[list[int]]:
        """Return the tokens of each sentence, from its states (T, d) as they were received."""
        order, found = sorted(range(len(traffic)), key=lambda index: -len(traffic[index])), dict[int, list[int]]()
        for start in range(0, len(order), SENTENCES):
            batch = order[start : start + SENTENCES]
            found |= dict(zip(batch, self._read_batch([traffic[index] for index in batch]), strict=True))
        return [found[index] for index in range(len(traffic))]

    def _read_batch(self, traffic: list[Tensor]) -> list[list[int]]:
        """Read sentences side by side. The longest comes first, so those that go on are always the first ones."""
        received, client, whole = pad_sequence(traffic, True), *(self.model.prefix(len(traffic)) for _ in range(2))
        found = torch.zeros(received.shape[:2], dtype=torch.long, device=received.device)
        for t, likelihood in enumerate(self._likelihoods(received)):
            going = torch.arange(sum(len(each) > t for each in traffic), device=received.device)
            client, whole, likelihood = client.of(going), whole.of(going), likelihood[: len(going)]
            prior = self.prior.log_probabilities(whole) if self.link.sigma else torch.zeros_like(likelihood)
            found[going, t] = tokens = self._search(client, received[going, t], likelihood + prior, prior)
            client.append(tokens)
            whole.append(tokens)
        return [row[: len(each)] for row, each in zip(found.tolist(), traffic, strict=True)]

    def _likelihoods(self, received: Tensor) -> Iterator[Tensor]:
        """Yield for each position the log likelihood (B, V) of every token under the linear map, but for a constant."""
        directions = linear(received - self.fitted.mean, self.whitening) @ self.map
        for some in directions.split(max(1, 128 // len(received)), dim=1):
            yield from linear(some, self.model.embeddings, self.bias).unbind(dim=1)

    def _search(self, client: Prefix, received: Tensor, ranking: Tensor, prior: Tensor) -> Tensor:
        """Return each sentence's likeliest next token. Where none that was checked fits, more are."""
        vocabulary, rows = ranking.shape[1], torch.arange(len(received), device=received.device)
        widest = min(vocabulary, WIDEST_IF_LOSSY) if self.link.sigma or self.link.bits else vocabulary
        best, tokens = received.new_full((len(rows),), -math.inf), torch.zeros_like(rows)
        checked, width = 0, FIRST_IN_NOISE if self.link.sigma else FIRST
        while len(rows) and checked < widest:
            some, fits = client.of(rows), torch.zeros_like(rows, dtype=torch.bool)
            ranked = ranking[rows].topk(min(width, widest)).indices[:, checked:]
            for candidates in ranked.split(max(FIRST_IN_NOISE, CANDIDATES // len(rows)), dim=1):
                errors = self.link.rounded(some.states_after(candidates, self.link.cut)) - received[rows, None]
                misfit = linear(errors, self.checking).square().sum(dim=-1)
                score, place = (prior[rows[:, None], candidates] - misfit / 2).max(dim=1)
                tokens[rows] = candidates.gather(1, place[:, None])[:, 0].where(score > best[rows], tokens[rows])
                best[rows] = best[rows].maximum(score)
                fits |= (errors.square().sum(dim=-1) <= self.tolerance).any(dim=1)
                if fits.all():
                    break
            rows, checked, width = rows[~fits], width, GROWTH * width
        return tokens


def exhaustive(model: LanguageModel, cut: int, received: Tensor, prefix: Prefix | None = None) -> list[int]:
    """Try every token at every position of one sentence's states (T, d). This is the plain reference."""
    prefix = prefix or Prefix(model, model.padded([[]]))
    vocabulary = torch.arange(len(model.embeddings), device=received.device)
    for state in received:
        errors = [
            (prefix.states_after(some[None], cut)[0] - state).norm(dim=1) for some in vocabulary.split(CANDIDATES)
        ]
        prefix.append(torch.cat(errors).argmin()[None])
    return prefix.tokens[0, -len(received) :].tolist()
