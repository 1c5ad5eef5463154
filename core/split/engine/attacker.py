"""This module holds what the server learns before any user speaks: from public sentences, and from random tokens."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, zip_longest

import torch
from torch import Tensor

from ...data.texts import public_texts
from ...engine.tensors import generator
from .language import LanguageModel
from .token_attack import Attack, LinearMap, Link, Prior

BATCH = 1024  # tokens
LONG = 1 / 4  # This share of the examples is in sequences of the greatest length, so that all positions are seen.
SHORT = 24  # tokens


def states_of(model: LanguageModel, sentences: Sequence[Sequence[int]], cuts: Sequence[int]) -> list[list[Tensor]]:
    """Return for each cut the states (T, d) of each sentence. Sentences of like length are run together."""
    order, found = sorted(range(len(sentences)), key=lambda index: -len(sentences[index])), dict[int, list[Tensor]]()
    while order:
        count = max(1, BATCH // len(sentences[order[0]]))
        batch, order = order[:count], order[count:]
        sent = model.send(model.padded([sentences[index] for index in batch]), cuts)
        found |= {index: [each[row, 1 : 1 + len(sentences[index])] for each in sent] for row, index in enumerate(batch)}
    return [[found[index][place] for index in range(len(sentences))] for place in range(len(cuts))]


class Attacker:
    """Half of its examples are Banking77's training messages, and half are random tokens, which stand for rare ones."""

    def __init__(self, model: LanguageModel, cuts: Sequence[int], tokens: int, seed: int) -> None:
        self.model, self.public = model, [each.tokens for each in model.read(public_texts("train").texts)]
        natural, random = self._natural(tokens // 2), self._random(tokens // 2, seed)
        self.tokens = torch.tensor(list(chain(*natural, *random)), device=model.embeddings.device)
        self.states = dict(zip(cuts, map(torch.cat, states_of(model, natural + random, cuts)), strict=True))
        self.natural = sum(map(len, natural))
        self._maps: dict[tuple[int, int], LinearMap] = {}
        self._attacks: dict[Link, Attack] = {}

    @cached_property
    def prior(self) -> Prior:
        return Prior(self.model, self.public)

    def usual_states(self, cut: int) -> Tensor:
        """Return the states of the natural sentences alone."""
        return self.states[cut][: self.natural]

    def deviation(self, link: Link) -> float:
        return link.sigma * float(self.usual_states(link.cut).square().mean().sqrt())

    def attack(self, link: Link) -> Attack:
        if (kind := (link.cut, link.bits)) not in self._maps:
            self._maps[kind] = LinearMap.fit(self.model.embeddings[self.tokens], link.rounded(self.states[link.cut]))
        if link not in self._attacks:
            power = float(self.usual_states(link.cut).square().sum(dim=1).mean())
            self._attacks[link] = Attack(self.prior, link, self._maps[kind], self.deviation(link), power)
        return self._attacks[link]

    def commonest(self, length: int) -> list[int]:
        """Return the commonest token at each position of the public sentences."""
        columns = (Counter(token for token in column if token is not None) for column in zip_longest(*self.public))
        usual = [column.most_common(1)[0][0] for column in columns]
        return (usual + usual[-1:] * length)[:length]

    def _natural(self, count: int) -> list[list[int]]:
        sentences, total = [], 0
        for tokens in self.public:
            if total >= (1 - LONG) * count:
                break
            sentences.append(tokens[: self.model.longest])
            total += len(sentences[-1])
        return sentences + _pieces(list(chain(*self.public[len(sentences) :]))[: int(LONG * count)], self.model.longest)

    def _random(self, count: int, seed: int) -> list[list[int]]:
        drawn = torch.randint(len(self.model.embeddings), (count,), generator=generator(seed, "random tokens")).tolist()
        long = int(LONG * count)
        return _pieces(drawn[:long], self.model.longest) + _pieces(drawn[long:], min(SHORT, self.model.longest))


def _pieces(tokens: list[int], length: int) -> list[list[int]]:
    return [tokens[start : start + length] for start in range(0, len(tokens), length)]
