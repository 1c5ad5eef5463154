"""This module cuts a causal language model of the transformers library after one of its blocks.

Shapes: B sentences, T tokens, C candidates for the next token, and d numbers in a token's state.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy, deepcopy
from dataclasses import dataclass
from functools import cached_property
from inspect import signature
from typing import Any, Self

import torch
from safetensors import SafetensorError
from torch import Tensor, nn

from ...base.errors import LeaklabError, cause, require
from ...data.hub import Source
from ...engine.layers import Reached
from ...engine.products import with_fast_products
from ..spec import MOST_TOKENS


@dataclass(frozen=True)
class Sentence:
    text: str
    tokens: list[int]
    spans: list[tuple[int, int]]  # Each token stands for these characters. Several may share one character.


class LanguageModel:
    """Every sentence follows the model's start token. That is no secret, so it is neither sent nor scored."""

    def __init__(self, module: Any, tokenizer: Any) -> None:
        self.module, self.tokenizer = with_fast_products(module.float().eval().requires_grad_(False)), tokenizer
        depth = module.config.get_text_config().num_hidden_layers
        ends = (tokenizer.bos_token_id, tokenizer.eos_token_id)
        lists = [each for each in module.modules() if isinstance(each, nn.ModuleList) and len(each) == depth]
        if depth < 2 or not lists or ends == (None, None) or not tokenizer.is_fast:
            raise LeaklabError(
                "The model cannot be cut; it needs two or more blocks, a start token and tokenizer.json."
            )
        self.blocks, self.start = lists[0], next(each for each in ends if each is not None)

    def to(self, device: torch.device) -> Self:
        self.module.to(device)
        return self

    @property
    def embeddings(self) -> Tensor:
        """Return each token's input embedding. Some models have spare rows, which no text can reach."""
        weight: Tensor = self.module.get_input_embeddings().weight
        return weight[: len(self.tokenizer)]

    @property
    def longest(self) -> int:
        return min(MOST_TOKENS, getattr(self.module.config, "max_position_embeddings", MOST_TOKENS + 1) - 1)

    def read(self, texts: Sequence[str]) -> list[Sentence]:
        """Split texts into tokens. The name of a special token in a text is only text."""
        options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
        found = self.tokenizer(list(texts), return_offsets_mapping=True, **options)
        return [Sentence(*each) for each in zip(texts, found["input_ids"], found["offset_mapping"], strict=True)]

    def padded(self, sentences: Sequence[Sequence[int]]) -> Tensor:
        """Return the tokens (B, 1 + T), from the start token on. Padding after a sentence changes nothing in it."""
        length = max(map(len, sentences))
        rows = [[self.start, *each, *[self.start] * (length - len(each))] for each in sentences]
        return torch.tensor(rows, device=self.embeddings.device)

    def send(self, tokens: Tensor, cuts: Sequence[int], **options: Any) -> list[Tensor]:
        """Return the states (B, T, d) after each of those blocks, in order. The later blocks do not run."""
        sent: list[Tensor] = []

        def keep(states: Tensor) -> Tensor:
            sent.append(states)
            if len(sent) == len(cuts):
                raise Reached
            return states

        with self._hooked(cuts, keep), suppress(Reached):
            self.module(tokens, **{"use_cache": False} | options)
        return sent

    def answer(self, tokens: Tensor, cut: int | None = None, received: Tensor | None = None) -> Tensor:
        """Return the likeliest next token (B, T) after each, if need be from the states that the server received."""

        def swap(states: Tensor) -> Tensor:
            return states if received is None else torch.cat([states[:, :1], received], dim=1)

        with self._hooked([cut] if cut else [], swap):
            logits: Tensor = self.module(tokens, use_cache=False).logits
        return logits[:, 1:].argmax(dim=-1)

    @contextmanager
    def _hooked(self, cuts: Sequence[int], change: Callable[[Tensor], Tensor]) -> Iterator[None]:
        def hook(_block: nn.Module, _inputs: object, output: Any) -> Any:
            return change(output) if isinstance(output, Tensor) else (change(output[0]), *output[1:])

        handles = [self.blocks[cut - 1].register_forward_hook(hook) for cut in cuts]
        try:
            yield
        finally:
            for handle in handles:
                handle.remove()

    def prefix(self, count: int) -> "Prefix":
        """Return that many sentences that have only begun."""
        return (CachedPrefix if self._takes_a_cache else Prefix)(self, self.padded([[]] * count))

    @cached_property
    def _takes_a_cache(self) -> bool:
        """Tell whether the cached pass gives the plain one's states. It does not with ALiBi or recurrent blocks."""
        if "sliding_attention" in (getattr(self.module.config, "layer_types", None) or ()):
            return False
        tokens, cut = self.padded([[5, 9], [7, 3]]), len(self.blocks) - 1
        try:
            cached = CachedPrefix(self, tokens[:, :2])
            cached.states_after(tokens, cut)
            cached.append(tokens[:, 2])
            states = cached.states_after(tokens, cut)
        except (RuntimeError, ValueError, TypeError, AttributeError, IndexError):
            return False
        return torch.allclose(states, Prefix(self, tokens).states_after(tokens, cut), atol=1e-3, rtol=1e-3)


def load(source: Source) -> LanguageModel:
    """Read a model's safetensors. No code that comes with it is run."""
    require("transformers", "llm")
    from transformers import AutoModelForCausalLM, AutoTokenizer
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()  # type: ignore[no-untyped-call]
    for file in ("config.json", "tokenizer.json", "tokenizer_config.json"):
        source.fetch(file)
    folder, safe = source.weights()[0].parent, {"trust_remote_code": False, "local_files_only": True}
    try:
        module = AutoModelForCausalLM.from_pretrained(folder, use_safetensors=True, **safe)
        model = LanguageModel(module, AutoTokenizer.from_pretrained(folder, **safe))
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise LeaklabError(f"{source.name} is no causal language model that can be read ({cause(error)}).") from error
    (one, other), *_ = model.send(model.padded([[5, 7], [5, 9]]), [1])
    if not torch.allclose(one[:2], other[:2], atol=1e-4):
        raise LeaklabError(f"{source.name} is no causal language model, since its tokens see those that follow them.")
    return model


class Prefix:
    """This class holds the tokens of B sentences so far, and runs the model on all of them for every question."""

    def __init__(self, model: LanguageModel, tokens: Tensor) -> None:
        self.model, self.tokens = model, tokens

    def append(self, tokens: Tensor) -> None:
        self.tokens = torch.cat([self.tokens, tokens[:, None]], dim=1)

    def of(self, rows: Tensor) -> Self:
        """Return some of the sentences, whose rows are given in order."""
        some = copy(self)
        some.tokens = self.tokens[rows]
        return some

    def states_after(self, candidates: Tensor, cut: int) -> Tensor:
        """Return the state (B, C, d) that each candidate (B, C) would have as the next token."""
        whole = torch.cat([self.tokens.repeat_interleave(candidates.shape[1], 0), candidates.reshape(-1, 1)], dim=1)
        return self.model.send(whole, [cut])[0][:, -1].unflatten(0, candidates.shape)

    def next_logits(self) -> Tensor:
        logits: Tensor = self.model.module(self.tokens, use_cache=False).logits
        return logits[:, -1]


class CachedPrefix(Prefix):
    """This class keeps the keys and values of the tokens so far. One object serves either one cut or the whole model.

    A sentence's candidates stand side by side at one position, and each attends to the prefix and to itself alone. So
    they share one copy of the cache.
    """

    def __init__(self, model: LanguageModel, tokens: Tensor) -> None:
        from transformers import DynamicCache

        super().__init__(model, tokens)
        self.cache = DynamicCache()

    @property
    def _with_cache(self) -> dict[str, Any]:
        """The library is renaming this argument, and its models have either name."""
        name = "cache" if "cache" in signature(self.model.module.forward).parameters else "past_key_values"
        return {name: self.cache, "use_cache": True}

    def of(self, rows: Tensor) -> Self:
        if len(rows) == len(self.tokens):
            return self
        some = super().of(rows)
        some.cache = deepcopy(self.cache)
        some.cache.batch_select_indices(rows)
        return some

    def states_after(self, candidates: Tensor, cut: int) -> Tensor:
        cached, known, count = self.cache.get_seq_length(), self.tokens.shape[1], candidates.shape[1]
        keys = torch.arange(known + count, device=candidates.device)
        queries = keys[cached:, None]
        allowed = (keys <= queries) & ((keys < known) | (keys == queries))
        mask = torch.where(allowed, 0, torch.finfo(torch.float32).min).expand(len(candidates), 1, -1, -1)
        (states,) = self.model.send(
            torch.cat([self.tokens[:, cached:], candidates], dim=1),
            [cut],
            attention_mask=mask,
            position_ids=queries.T.clamp(max=known).expand(len(candidates), -1),
            **self._with_cache,
        )
        self.cache.crop(-count)
        return states[:, -count:]

    def next_logits(self) -> Tensor:
        fresh = self.tokens[:, self.cache.get_seq_length() :]
        logits: Tensor = self.model.module(fresh, **self._with_cache).logits
        return logits[:, -1]
