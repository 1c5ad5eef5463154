"""This module holds many MLP decoders, trained as one batched tensor program.

Shapes: M members, n rows, d inputs, A sensitive attributes. Members share their initial weights, batch order and
dropout, and nothing else, so each ends exactly as it would have if trained alone.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, gelu, layer_norm

from ...base.progress import Progress
from ...data.encoding import RowEncoder
from ...engine.tensors import generator
from .networks import CONSTANT, RowCode
from .threat import Attacker

DROPOUT, WEIGHT_DECAY, VALIDATION_SHARE = 0.1, 1e-4, 0.2  # authors' code


class Stack(nn.Module):
    """This class is m networks of Linear, LayerNorm, GELU and dropout layers."""

    def __init__(self, members: int, sizes: list[int], random: torch.Generator) -> None:
        super().__init__()

        def uniform(rows: int, columns: int, fan_in: int) -> Tensor:
            drawn = (2 * torch.rand(rows, columns, generator=random) - 1) / math.sqrt(fan_in)
            return drawn.repeat(members, 1, 1)

        self.weights = nn.ParameterList(uniform(before, after, before) for before, after in pairwise(sizes))
        self.biases = nn.ParameterList(uniform(1, after, before) for before, after in pairwise(sizes))
        self.gains = nn.ParameterList(torch.ones(members, 1, size) for size in sizes[1:-1])
        self.offsets = nn.ParameterList(torch.zeros(members, 1, size) for size in sizes[1:-1])

    def forward(self, x: Tensor, dropout: torch.Generator | None = None) -> Tensor:
        for weight, bias, gain, offset in zip(self.weights, self.biases, self.gains, self.offsets, strict=False):
            x = torch.baddbmm(bias, x, weight)
            x = gelu(torch.addcmul(offset, layer_norm(x, x.shape[-1:]), gain))
            if dropout is not None:
                x = x * ((torch.rand(x.shape[1:], generator=dropout, device=x.device) >= DROPOUT) / (1 - DROPOUT))
        return torch.baddbmm(self.biases[-1], x, self.weights[-1])


@dataclass(frozen=True)
class Decoders:
    stack: Stack
    heads: RowCode  # The outputs are the sensitive columns under this code.
    centre: Tensor  # (M, 1, d)
    gain: Tensor

    def standardise(self, inputs: np.ndarray) -> Tensor:
        return (torch.tensor(inputs, dtype=torch.float32, device=self.gain.device) - self.centre) * self.gain

    @torch.no_grad()
    def predict(self, inputs: np.ndarray) -> np.ndarray:
        """Map inputs (M, n, d) to values (M, n, A)."""
        return self.heads.decode(self.stack(self.standardise(inputs)))

    @torch.no_grad()
    def scores(self, inputs: np.ndarray) -> np.ndarray:
        return self.heads.soften(self.stack(self.standardise(inputs))).cpu().numpy()


def validation_rows(attacker: Attacker) -> slice:
    return slice(len(attacker.reference) - round(VALIDATION_SHARE * len(attacker.reference)), None)


def merits(attacker: Attacker, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Score values (..., n, A) by accuracy, or by minus the mean error.

    So categories go first, as in the authors' code.
    """
    errors = np.abs(values - rows[:, attacker.sensitive])
    categorical = [bool(attacker.columns[column].categories) for column in attacker.sensitive]
    return np.where(categorical, (errors == 0).mean(axis=-2), -errors.mean(axis=-2))


def new_decoders(attacker: Attacker, inputs: np.ndarray, floored: bool) -> Decoders:
    """Return untrained decoders for inputs (M, n, d) of the reference rows.

    A constant input is switched off, unless `floored` divides it by 1e-6 as the authors' code does.
    """
    deviation, centre = torch.std_mean(
        torch.tensor(inputs, dtype=torch.float32, device=attacker.device), 1, keepdim=True
    )
    spread, middle = (moment.numpy() for moment in torch.std_mean(torch.from_numpy(_hidden(attacker)), dim=0))
    heads = RowCode(RowEncoder(tuple(attacker.hidden), middle, spread), attacker.device)
    sizes = [inputs.shape[-1], *attacker.spec.hidden, sum(heads.sizes)]
    stack = Stack(len(inputs), sizes, generator(attacker.seed, "decoder weights")).to(attacker.device)
    return Decoders(stack, heads, centre, torch.where(deviation > CONSTANT, 1 / deviation, floored / CONSTANT))


def _hidden(attacker: Attacker) -> np.ndarray:
    return attacker.reference[:, attacker.sensitive].astype(np.float32)


def fit(
    attacker: Attacker,
    inputs: np.ndarray,
    learns: np.ndarray,
    progress: Progress,
    *,
    validate: bool,
    floored: bool = False,
) -> Decoders:
    """Train each member on the attributes that its row of `learns` (M, A) marks.

    With `validate`, the last fifth of the rows is held out, and each member ends with its best weights on them.
    """
    spec, decoders = attacker.spec, new_decoders(attacker, inputs, floored)
    stack, x, truth = decoders.stack, decoders.standardise(inputs), decoders.heads.encode(_hidden(attacker))
    counted = torch.tensor(learns, dtype=torch.float32, device=attacker.device)
    held_out, epochs = validation_rows(attacker), spec.epochs if validate else spec.joint_epochs

    def losses(rows: Tensor | slice, dropout: torch.Generator | None = None) -> Tensor:
        return (_mean_losses(decoders.heads, stack(x[:, rows], dropout), truth[rows]) * counted).sum(dim=1)

    optimiser = torch.optim.AdamW(stack.parameters(), spec.learning_rate, weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, epochs)
    random, best = generator(attacker.seed, "decoder batches", device=attacker.device), _Best(stack, spec.patience)
    for _ in progress.each(range(epochs)):
        order = torch.randperm(held_out.start if validate else len(truth), generator=random, device=attacker.device)
        for batch in order.split(spec.batch_size):
            optimiser.zero_grad()
            losses(batch, random).sum().backward()
            optimiser.step()
        schedule.step()
        with torch.no_grad():
            if validate and not (going := best.update(losses(held_out))).all():
                if not going.any():
                    break
                x, counted = x[going], counted[going]
                _keep_members(optimiser, going)
    if validate:
        for parameter, weights in zip(stack.parameters(), best.weights, strict=True):
            parameter.data = weights
    return decoders


def _mean_losses(heads: RowCode, outputs: Tensor, truth: Tensor) -> Tensor:
    """Return each member's mean loss on each attribute, as (M, A)."""
    losses = [
        cross_entropy(head.mT, answer.argmax(dim=1).expand(len(head), -1), reduction="none")
        if column.categories
        else (head - answer).square()[..., 0]
        for (column, head), (_, answer) in zip(heads.blocks(outputs), heads.blocks(truth), strict=True)
    ]
    return torch.stack(losses, dim=-1).mean(dim=1)


def _keep_members(optimiser: torch.optim.AdamW, kept: Tensor) -> None:
    """Drop the members that have stopped from the optimiser, so that they take no more of the arithmetic."""
    optimiser.zero_grad()
    for parameter, state in optimiser.state.items():
        parameter.data = parameter.data[kept]
        state |= {moment: state[moment][kept] for moment in ("exp_avg", "exp_avg_sq")}


class _Best:
    """This class does early stopping, member by member."""

    def __init__(self, stack: Stack, patience: int) -> None:
        self.stack, self.patience = stack, patience
        self.weights = [parameter.detach().clone() for parameter in stack.parameters()]
        self.losses = torch.full_like(stack.biases[0][:, 0, 0], math.inf)
        self.waited = torch.zeros_like(self.losses)

    def update(self, losses: Tensor) -> Tensor:
        """Take the losses of the members that are still training, and return which of them go on."""
        training = (self.waited < self.patience).nonzero()[:, 0]
        improved = losses < self.losses[training]
        self.losses[training[improved]] = losses[improved]
        self.waited[training] = torch.where(improved, 0, self.waited[training] + 1)
        for best, parameter in zip(self.weights, self.stack.parameters(), strict=True):
            best[training[improved]] = parameter[improved]
        return self.waited[training] < self.patience
