"""This module plants secrets in sentences, scores what an attack read of them, and keeps some for show."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from torch import Tensor

from ...base import stats
from ...data.photos import to_png
from ...data.texts import random_names, random_numbers
from ...engine.tensors import derive_seed
from ...results import Findings, Row
from ...results.shown import picture_name
from ..text.schema import Shown
from .language import LanguageModel, Sentence

ROOM = 24  # The planted name and number may take this many tokens.
NUMBERS, WIDEST = 24, 3  # A picture shows this many numbers of each state, up to this many deviations.


@dataclass(frozen=True)
class Planted:
    """A sentence ends in a random name and a random number, which no prior can guess."""

    sentence: Sentence
    secrets: dict[str, list[int]]  # These are the positions of each one's tokens.


def shortened(model: LanguageModel, texts: Sequence[str], tokens: int) -> list[str]:
    return [each.text[: each.spans[tokens][0]] if each.spans[tokens:] else each.text for each in model.read(texts)]


def plant(model: LanguageModel, texts: Sequence[str], seed: int) -> list[Planted]:
    rng = np.random.default_rng(derive_seed(seed, "planted"))
    names, numbers = random_names(len(texts), rng), random_numbers(len(texts), rng)
    parts = list(zip(shortened(model, texts, model.longest - ROOM), names, numbers, strict=True))

    def planted(sentence: Sentence, name: str, number: str) -> Planted:
        digits = len(sentence.text) - len(number)
        places = {"names": (digits - 2 - len(name), digits - 2), "digits": (digits, len(sentence.text))}
        secrets = {
            kind: [
                t for t, (start, end) in enumerate(sentence.spans) if sentence.text[max(start, a) : min(end, b)].strip()
            ]
            for kind, (a, b) in places.items()
        }
        return Planted(sentence, secrets)

    sentences = model.read([f"{text} {name}, {number}" for text, name, number in parts])
    return [planted(sentence, name, number) for sentence, (_, name, number) in zip(sentences, parts, strict=True)]


def words_of(sentence: Sentence) -> list[slice]:
    """Return each word's tokens. A word begins at a space or, in a script without spaces, at any whole character."""
    text, starts = sentence.text, [0]
    for t, ((_, before), (start, _)) in enumerate(pairwise(sentence.spans), start=1):
        around = text[max(0, start - 1) : start + 1]
        apart = any(each.isspace() or unicodedata.east_asian_width(each) == "W" for each in around)
        if start >= before and apart and text[sentence.spans[starts[-1]][0] : before].strip():
            starts.append(t)
    return [slice(*ends) for ends in pairwise([*starts, len(sentence.tokens)])]


def score(tests: Sequence[Planted], found: Sequence[Sequence[int]]) -> list[Row]:
    """Score what was read. Each sentence counts once, whatever its length."""
    right = [np.equal(each.sentence.tokens, tokens) for each, tokens in zip(tests, found, strict=True)]
    pairs = list(zip(tests, right, strict=True))
    parts = {"": right} | {f"{kind}_": [hits[each.secrets[kind]] for each, hits in pairs] for kind in tests[0].secrets}
    words = [np.mean([hits[word].all() for word in words_of(each.sentence)]) for each, hits in pairs]
    return [
        stats.mean_share("word_accuracy", words),
        *(stats.mean_share(f"{kind}token_accuracy", [each.mean() for each in hits]) for kind, hits in parts.items()),
        *(stats.share(f"{kind}exact_match", [each.all() for each in hits]) for kind, hits in parts.items()),
    ]


def show(model: LanguageModel, name: str, sentence: Sentence, at: str, sent: Tensor, found: list[int]) -> Findings:
    """Return one sentence as it was sent and read at one position of the slider."""

    def text(tokens: list[int]) -> str:
        return str(model.tokenizer.decode(tokens, clean_up_tokenization_spaces=False)).strip()

    words = words_of(sentence)
    read = [(text(found[word]), found[word] == sentence.tokens[word]) for word in words]
    shown = Shown(text=sentence.text, read={at: read})
    return Findings(
        details={"shown": {name: shown.model_dump(mode="json")}}, images={picture_name(name, at): _draw(sent)}
    )


def _draw(sent: Tensor) -> bytes:
    """Draw the first numbers of each token's state as a column of grey cells."""
    numbers = sent[:, :NUMBERS].T.cpu().numpy()
    shades = np.clip(0.5 + numbers / (2 * WIDEST * (numbers.std() or 1)), 0, 1)
    return to_png((255 * shades).astype(np.uint8))
