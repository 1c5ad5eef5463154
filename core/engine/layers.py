"""This module cuts any torch module after named layers. Importing it imports torch."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import torch
from torch import Tensor, nn

from ..base.errors import LeaklabError, cause, unknown
from .tensors import seeded
from .unwrap import plain_copy

Hook = Callable[[str, Any], Tensor | None]  # It gets a layer's name and output, and may return another output.


class Reached(Exception):
    """A pass ends with this once it has reached the last cut that is wanted."""


@dataclass(frozen=True)
class CutNetwork:
    module: nn.Module
    cuts: tuple[str, ...]  # These are names from `named_modules`, in the order in which the layers run.
    seen: tuple[Tensor, ...] = ()  # The cuts sent these when the network was checked.

    @classmethod
    def of(cls, module: object, cuts: Sequence[str], examples: Tensor, advice: str, before: Any = None) -> Self:
        """Check a frozen copy of a user's module on two or more inputs.

        `advice` says how to mend a wrong input size. `before` is a forward pre-hook that prepares the inputs.
        """
        if not isinstance(module, nn.Module) or isinstance(module, torch.jit.ScriptModule):
            raise LeaklabError(f"The network must be a plain torch.nn.Module, and not a {type(module).__name__}.")
        copy, layers = plain_copy(module)
        if not cuts:
            first = ", ".join(list(layers)[:3])
            raise LeaklabError(f"Name the layers after which the network is cut, such as {first}.")
        for name in cuts:
            if name not in layers:
                raise unknown("layer", name, layers)
        names = dict.fromkeys(layers[cut] for cut in cuts)
        network = cls(copy.cpu().float().eval().requires_grad_(False), tuple(names))
        if before:
            network.module.register_forward_pre_hook(before)
        with seeded(examples.device, "cut check"):
            outputs = network._outputs(examples, advice)
        for name in network.cuts:
            network._check(name, outputs.get(name, []), examples)
        return cls(network.module, tuple(outputs), tuple(sent for (sent,) in outputs.values()))

    def state_dict(self) -> dict[str, Any]:
        """Return what tells this network from another. Two with the same weights may still compute other things."""
        return {"weights": self.module.state_dict(), "seen": self.seen}

    @contextmanager
    def hooked(self, hook: Hook) -> Iterator[None]:
        def call(name: str, _layer: nn.Module, _inputs: object, output: Any) -> Tensor | None:
            return hook(name, output)

        with ExitStack() as hooks:
            for name in self.cuts:
                hooks.enter_context(self.module.get_submodule(name).register_forward_hook(partial(call, name)))
            yield

    @torch.no_grad()
    def send(self, inputs: Tensor, cuts: Sequence[str]) -> list[Tensor]:
        """Return what crosses each of those cuts. The layers after the last of them do not run."""
        sent: dict[str, Tensor] = {}

        def keep(name: str, output: Tensor) -> None:
            if name in cuts:
                sent[name] = output.clone()  # The next layer may work in place.
            if len(sent) == len(cuts):
                raise Reached

        with self.hooked(keep), suppress(Reached):
            self.module(inputs)
        return [sent[name] for name in cuts]

    def answer(self, inputs: Tensor, cut: str, change: Callable[[Tensor], Tensor]) -> Tensor:
        """Return the network's output when what crosses that cut is changed on its way."""
        with self.hooked(lambda name, output: change(output).clone() if name == cut else None):
            return _first_tensor(self.module(inputs))

    def _outputs(self, examples: Tensor, advice: str) -> dict[str, list[Any]]:
        outputs: dict[str, list[Any]] = {}
        try:
            with self.hooked(lambda name, output: outputs.setdefault(name, []).append(output)):
                self.module(examples)
        except (RuntimeError, ValueError, TypeError, AssertionError, IndexError) as error:
            shape, said = " × ".join(map(str, examples.shape[1:])), cause(error)
            raise LeaklabError(f"The network does not take an input of size {shape} ({said}); {advice}.") from error
        return outputs

    def _check(self, name: str, outputs: list[Any], examples: Tensor) -> None:
        if len(outputs) != 1:
            problem = f"that layer runs {len(outputs)} times in one pass"
        elif not isinstance(sent := outputs[0], Tensor):
            problem = f"that layer returns a {type(sent).__name__}"
        elif sent.ndim < 2 or len(sent) != len(examples) or not sent.is_floating_point():
            problem = f"that layer returns no row of floats for each input, and has the shape {tuple(sent.shape)}"
        elif not self._given(examples, name, sent).allclose(self._given(examples.roll(1, 0), name, sent)):
            problem = "another path, such as a skip connection, goes round that layer"
        else:
            return
        raise LeaklabError(f"The cut after {name!r} is no single tensor, since {problem}; cut the network elsewhere.")

    def _given(self, inputs: Tensor, cut: str, sent: Tensor) -> Tensor:
        """If all that the server gets is `sent`, this answer does not depend on the inputs."""
        with seeded(inputs.device, "cut check"):
            return self.answer(inputs, cut, lambda _: sent).nan_to_num()


def _first_tensor(output: Any) -> Tensor:
    """Libraries wrap a network's output in a tuple or a mapping, whose first member is the answer."""
    if isinstance(output, Tensor):
        return output
    if isinstance(output, Mapping | tuple | list) and len(output):
        return _first_tensor(next(iter(output.values() if isinstance(output, Mapping) else output)))
    raise LeaklabError(f"The network must return a tensor, and returns a {type(output).__name__}.")
