"""This module makes a tiny untrained language model, so that the self-check and the tests need no download."""

from collections.abc import Mapping
from functools import cache
from tempfile import TemporaryDirectory
from typing import Any

import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast

from ...contract.auditing import AuditJob, Question
from ...data.own.uploads import OwnData
from ...data.texts import public_texts
from ...engine.tensors import seeded
from ...results import Origin
from ..parts import CAUSAL
from ..spec import SplitSpec

START, VOCABULARY, TEXTS = "<|endoftext|>", 400, 200
SETTINGS = {"network": CAUSAL.name, "sentences": 6, "attacker_tokens": 1000}


def tiny_model(family: str = "gpt2", **config: Any) -> tuple[Any, Any]:
    """Return a model of three blocks, and a tokenizer that can spell any text."""
    trained = ByteLevelBPETokenizer()
    trained.train_from_iterator(public_texts("train").texts[:500], VOCABULARY, 2, False, [START])
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=trained._tokenizer, bos_token=START)  # type: ignore[no-untyped-call]
    sizes = {"vocab_size": VOCABULARY, "hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2}
    with seeded(torch.device("cpu"), "tiny language model"):
        described = AutoConfig.for_model(family, **sizes, bos_token_id=0, eos_token_id=0, **config)
        return AutoModelForCausalLM.from_config(described), tokenizer  # type: ignore[no-untyped-call]


@cache
def saved() -> TemporaryDirectory[str]:
    """Return a folder with the tiny model, which lasts until this process ends."""
    folder = TemporaryDirectory()
    for part in tiny_model():
        part.save_pretrained(folder.name)
    return folder


def audit(kind: type[SplitSpec], settings: Mapping[str, Any]) -> AuditJob:
    spec = Question(kind.study, settings=settings).spec(kind, SETTINGS | {"language_model": saved().name})
    texts = public_texts("test")[:TEXTS]
    return AuditJob.of(spec, OwnData(texts, Origin(name="banking77", rows=TEXTS, usable=TEXTS, used=TEXTS)))
