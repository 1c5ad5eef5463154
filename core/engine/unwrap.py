"""This module takes off what training leaves on a user's network: its wrappers, pruning masks and gradient graphs."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from ..base.errors import LeaklabError, cause

# DataParallel, torch.compile, Opacus, activation checkpointing and FSDP keep a module under these names, in that order.
# The last is the name that a Lightning module usually gives it.
WRAPPERS = {"module", "_orig_mod", "_module", "_checkpoint_wrapped_module", "_fsdp_wrapped_module", "model"}


class Detaching(TorchFunctionMode):
    """This mode lets `deepcopy` copy a tensor that was computed from parameters, such as a pruned layer's weight."""

    def __torch_function__(
        self, func: Callable[..., Any], types: object, args: Sequence[Any] = (), kwargs: Mapping[str, Any] | None = None
    ) -> Any:
        if func is Tensor.__deepcopy__ and not args[0].is_leaf:
            return args[0].detach().clone()
        return func(*args, **(kwargs or {}))


def plain_copy(module: nn.Module) -> tuple[nn.Module, dict[str, str]]:
    """Return a copy that runs eagerly on one device, and the copy's name for each layer, by its old and new names."""
    try:
        with Detaching():
            copy = deepcopy(module)
    except (RuntimeError, TypeError) as error:
        raise LeaklabError(f"The network cannot be copied ({cause(error)}); remove that part from it.") from error
    before = dict(copy.named_modules())
    copy = _unwrapped(copy)
    names = {layer: name for name, layer in copy.named_modules() if name}
    renamed = {name: names[layer] for name, layer in before.items() if layer in names}
    return copy, {name: name for name in names.values()} | renamed


def _unwrapped(module: nn.Module) -> nn.Module:
    if isinstance(module, nn.DataParallel | nn.parallel.DistributedDataParallel):
        return _unwrapped(module.module)
    if "_orig_mod" in dict(module.named_children()):
        return _unwrapped(module.get_submodule("_orig_mod"))
    for name, child in module.named_children():
        setattr(module, name, _unwrapped(child))
    return module


def plain_name(name: str) -> str:
    """Return a weight's name without the parts that wrappers added to it, wherever they stand."""
    return ".".join(part for part in name.split(".") if part not in WRAPPERS)


def _normalised(length: Tensor, direction: Tensor) -> Tensor:
    across = [axis for axis in range(direction.ndim) if length.ndim == 0 or length.shape[axis] == 1]
    return length * direction / torch.linalg.vector_norm(direction, dim=across, keepdim=True)


# Pruning, and the two forms of weight normalisation, save a weight as two tensors.
FACTORS: dict[tuple[str, str], Callable[..., Tensor]] = {
    ("{}_orig", "{}_mask"): torch.mul,
    ("{}_g", "{}_v"): _normalised,
    ("parametrizations.{}.original0", "parametrizations.{}.original1"): _normalised,
}


def plain_weights(saved: Mapping[str, Tensor], module: nn.Module) -> dict[str, Tensor]:
    """Return saved weights as the plain module names them. Those that it has no use for keep their names."""
    left = {plain_name(name): tensor for name, tensor in saved.items() if name != "n_averaged"}  # of `AveragedModel`
    found = {}
    for name in module.state_dict():
        layer, dot, own = plain_name(name).rpartition(".")
        for patterns, product in FACTORS.items():
            factors = [layer + dot + pattern.format(own) for pattern in patterns]
            if left.keys() >= set(factors):
                found[name] = product(*map(left.pop, factors))
        if plain_name(name) in left:
            found[name] = left.pop(plain_name(name))
    return found | left
