"""This module keeps a few notes for show, with the words that came back, and does the same for a visitor's sentence."""

from collections.abc import Callable
from functools import cache

import numpy as np
import torch

from ...base.errors import LeaklabError
from ...data.photos import to_png
from ...data.transform import Transform
from ...results import Findings
from ...results.schema import OWN_PICTURE
from ...results.shown import TYPED, joined, picture_name
from ..notes.schema import MOST_SHOWN
from ..spec import CliffSpec
from . import word_attack
from .note_encoder import NoteEncoder
from .word_attack import GUESSES, Classifier, Search
from .word_audit import WordAudit

EXAMPLE_WORDS = range(4, 8)  # On show are the first public messages that have this many content words.
ROWS = 4  # A vector is drawn in this many rows of cells.


def show(audit: WordAudit, sigma: float) -> Findings:
    """Return the notes on show behind that noise and, for public notes, the attack's weights."""
    lab, at, readings = audit.lab, f"{sigma:g}", list(audit.readings.values())[-1]
    fitting = (person for person in audit.attacked if lab.spec.is_own or len(lab.words[person]) in EXAMPLE_WORDS)
    found = Findings(details={"shown": {}}, weights={} if lab.spec.is_own else _packed(audit, at))
    for number, person in zip(range(1, lab.spec.records + 1), fitting, strict=False):
        chunk, name = int(np.argmax(audit.targets.people == person)), f"{OWN_PICTURE * lab.spec.is_own}{number}"
        text = lab.corpus.texts[audit.targets.notes[chunk]]
        found = joined(found, _shown(name, text, at, audit.targets.vectors[chunk], readings[chunk][: audit.guesses]))
    return found


def _shown(name: str, text: str, at: str, vector: np.ndarray, guesses: list[str]) -> Findings:
    words = word_attack.content_words(text)
    shown = {"text": text[:MOST_SHOWN], "read": {at: [[guess, guess in words] for guess in guesses]}}
    cells = np.resize(vector, (ROWS, -(-len(vector) // ROWS))) / (6 * (vector.std() or 1))
    picture = to_png((255 * np.clip(0.5 + cells, 0, 1)).astype(np.uint8))
    return Findings(details={"shown": {name: shown}}, images={picture_name(name, at): picture})


def _packed(audit: WordAudit, at: str) -> dict[str, np.ndarray]:
    """Keep the classifier with one byte a weight, which a bundled result has room for."""
    classifier, steps = audit.classifier, np.abs(audit.classifier.weights).max(axis=1, keepdims=True) / 127 + 1e-12
    parts = {"weights": (classifier.weights / steps).round().astype(np.int8), "steps": steps, "bias": classifier.bias}
    parts |= {"words": np.frombuffer(" ".join(classifier.words).encode(), np.uint8), "trust": audit.trust}
    return {
        f"{at}-{name}": each for name, each in (parts | {"scale": np.array(audit.defended.transform.scale)}).items()
    }


def open_stored(spec: CliffSpec, weights: dict[str, np.ndarray]) -> Callable[[str, str], Findings]:
    """Return the function that embeds a visitor's sentence behind one noise, and reads its words back."""
    encoder = NoteEncoder.open(spec, "cpu")
    vocabulary = list(filter(word_attack.is_content, encoder.vocabulary))
    atoms = encoder(vocabulary)

    @cache
    def attack(at: str) -> tuple[Transform, Classifier, Search, np.ndarray]:
        part = {name.removeprefix(f"{at}-"): each for name, each in weights.items() if name.startswith(f"{at}-")}
        transform = Transform(scale=part["scale"].item(), sigma=float(at))
        words = part["words"].tobytes().decode().split()
        classifier = Classifier(words, (part["weights"] * part["steps"]).astype(np.float32), part["bias"])
        search = Search.over(vocabulary, transform.without_noise(atoms), float(at), torch.device("cpu"))
        return transform, classifier, search, part["trust"]

    def answer(text: str, at: str) -> Findings:
        if len(text) > MOST_SHOWN:
            raise LeaklabError(f"That text has {len(text):,} characters, and the limit is {MOST_SHOWN}; shorten it.")
        transform, classifier, search, trust = attack(at)
        vector = transform(encoder.embed([text])).astype(np.float32)
        found = classifier.likeliest(vector, GUESSES), search.picks(vector, GUESSES)
        guesses = word_attack.together(*found, trust, set(classifier.words))[0][:GUESSES]
        return _shown(TYPED, text, at, vector[0], guesses)

    return answer
