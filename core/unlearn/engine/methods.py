"""This module holds the unlearning methods as plain functions of any torch model and its data, with gradients by
autograd.

Ascent, difference and KL follow the TOFU benchmark's losses. `objectives.py` has the same losses for the fast path.
"""

import math
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, normalize
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from ..spec import UnlearnSpec
from .standard import schedule

RowLosses = Callable[[Tensor, Tensor], Tensor]  # It maps some rows' logits and numbers to their terms of the objective.
ERASER_INTERVAL, ERASER_SHARE = 2, 0.5  # FedEraser replays every second round, with half of the local steps.


@dataclass(frozen=True)
class Client:
    number: int
    rows: Tensor  # the numbers of its rows
    x: Tensor
    share: float  # of all the rows that count

    def update(
        self, model: nn.Module, phases: Sequence[RowLosses], step_size: float, steps: int, l2: float
    ) -> list[Tensor]:
        """Take full-batch steps on a copy of the model, and return how each layer moved."""
        local = deepcopy(model)
        optimiser = torch.optim.SGD(local.parameters(), step_size, weight_decay=l2)
        for losses in phases:
            for _ in range(steps):
                optimiser.zero_grad()
                (losses(local(self.x), self.rows).sum() / self.share).backward()
                optimiser.step()
        return [(new - old).detach() for new, old in zip(local.parameters(), model.parameters(), strict=True)]


@dataclass(frozen=True)
class Training:
    """This class holds what the server kept of the original training."""

    initial: nn.Module  # the model before it
    lengths: Tensor  # (rounds, clients, layers), of each client's update in each round


@dataclass(frozen=True)
class UnlearningData:
    """A method gets the rows that the model was trained on, with the request. The model maps `x` to one logit a row.

    If a column is to be forgotten, no row is, and that column's features are zero.
    """

    x: Tensor  # (rows, d)
    y: Tensor  # (rows,), 0 or 1
    owners: Tensor  # (rows,), each row's client
    forgotten: Tensor  # (rows,), bool
    spec: UnlearnSpec
    training: Training
    is_done: Callable[[nn.Module], bool]  # It tells whether the run's stopping rule would stop at that model.
    history: list[nn.Module] = field(default_factory=list)  # `fedavg` adds the server's model after each round.
    strength: float = 1  # This is the setting of the method's knob, if it has one.

    @property
    def retained(self) -> Tensor:
        return ~self.forgotten

    def class_weights(self, among: Tensor | None = None) -> Tensor:
        """Return a weight for each row that gives both classes the same total among those rows, and averages 1."""
        positive = (self.y if among is None else self.y[among]).mean()
        share = torch.where(self.y > 0, positive, 1 - positive)
        return torch.where(share > 0, 0.5 / share, 0)

    def clients(self, among: Tensor | None = None) -> list[Client]:
        """Return the clients that hold any of those rows."""
        rows = torch.arange(len(self.y), device=self.y.device)
        rows = rows if among is None else rows[among]
        held = {owner: rows[self.owners[rows] == owner] for owner in self.owners[rows].unique().tolist()}
        return [Client(owner, own, self.x[own], len(own) / len(rows)) for owner, own in held.items()]

    def fedavg(
        self,
        model: nn.Module,
        *phases: RowLosses,
        among: Tensor | None = None,
        l2: float = 0,
        stop: bool = True,
        step_sizes: Sequence[float] = (),
    ) -> nn.Module:
        """Minimise the sum of the rows' losses by FedAvg, with the run's step sizes and its stopping rule.

        In each round, a client takes its local steps on each of the phases in turn. `step_sizes`, one for each round,
        replace the run's.
        """
        clients = self.clients(among)
        for step_size in step_sizes or schedule(self.spec):
            updates = [client.update(model, phases, step_size, self.spec.local_steps, l2) for client in clients]
            _move(model, _average(clients, updates))
            self.history.append(deepcopy(model))
            if stop and self.is_done(model):
                break
        return model


def _average(clients: Sequence[Client], updates: Sequence[list[Tensor]]) -> Tensor:
    shares = (client.share * parameters_to_vector(each) for client, each in zip(clients, updates, strict=True))
    return torch.stack(list(shares)).sum(dim=0)


def _move(model: nn.Module, step: Tensor) -> None:
    vector_to_parameters(parameters_to_vector(model.parameters()).detach() + step, model.parameters())


def mean_over(rows: Tensor) -> Tensor:
    """Return the coefficients that average over the rows of a mask."""
    return rows / rows.sum().clamp(min=1)


def cross_entropy(coefficients: Tensor, targets: Tensor) -> RowLosses:
    """Return weighted cross-entropy. A negative weight makes a loss rise, and a soft target gives a KL divergence."""

    def losses(logits: Tensor, rows: Tensor) -> Tensor:
        return coefficients[rows] * binary_cross_entropy_with_logits(logits, targets[rows], reduction="none")

    return losses


def _push(data: UnlearningData) -> Tensor:
    return -data.strength * mean_over(data.forgotten)


def finetune(model: nn.Module, data: UnlearningData) -> nn.Module:
    """Go on training, on the retained rows."""
    coefficients = data.strength * mean_over(data.retained) * data.class_weights(data.retained)
    return data.fedavg(model, cross_entropy(coefficients, data.y), among=data.retained, l2=data.spec.l2)


def shrink(model: nn.Module, data: UnlearningData) -> nn.Module:
    """Scale all weights down, and train briefly on the retained rows, at the step size of training."""
    _move(model, (data.strength - 1) * parameters_to_vector(model.parameters()).detach())
    losses = cross_entropy(mean_over(data.retained) * data.class_weights(data.retained), data.y)
    step_sizes = [data.spec.learning_rate] * data.spec.shrink_rounds
    return data.fedavg(model, losses, among=data.retained, l2=data.spec.l2, stop=False, step_sizes=step_sizes)


def gradient_ascent(model: nn.Module, data: UnlearningData) -> nn.Module:
    """Raise the loss on the forgotten rows."""
    return data.fedavg(model, cross_entropy(_push(data) * data.class_weights(), data.y))


def gradient_difference(model: nn.Module, data: UnlearningData) -> nn.Module:
    """Raise the loss on the forgotten rows, and lower it on the retained ones."""
    coefficients = (mean_over(data.retained) + _push(data)) * data.class_weights()
    return data.fedavg(model, cross_entropy(coefficients, data.y))


def kl(model: nn.Module, data: UnlearningData) -> nn.Module:
    """Raise the loss on the forgotten rows, and stay near the original model's answers on the retained ones."""
    targets = torch.where(data.forgotten, data.y, model(data.x).detach().sigmoid())
    coefficients = mean_over(data.retained) + _push(data) * data.class_weights()
    return data.fedavg(model, cross_entropy(coefficients, targets))


def scrub(model: nn.Module, data: UnlearningData) -> nn.Module:
    """Leave the original model's answers on the forgotten rows. Then fit them and the labels on the retained.

    This is a variant of SCRUB (Kurmanji and others, 2023). Its two terms on the retained rows have equal weights, and
    it has neither the authors' temperature nor their closing rounds on the retained rows alone.
    """
    answers, retained = model(data.x).detach().sigmoid(), mean_over(data.retained)
    near, right = cross_entropy(retained, answers), cross_entropy(retained * data.class_weights(), data.y)
    away = cross_entropy(_push(data), answers)
    return data.fedavg(model, away, lambda logits, rows: near(logits, rows) + right(logits, rows))


def federaser(_model: nn.Module, data: UnlearningData) -> nn.Module:
    """Replay training in brief on the retained rows. Each update has a new direction and its stored length.

    This is FedEraser (Liu and others, 2021). Its first round is calibrated too, since a client that stays may have
    held forgotten rows.
    """
    spec, model, clients = data.spec, deepcopy(data.training.initial), data.clients(data.retained)
    losses = cross_entropy(mean_over(data.retained) * data.class_weights(data.retained), data.y)
    velocity = torch.zeros_like(parameters_to_vector(model.parameters()))
    for lengths in data.training.lengths[::ERASER_INTERVAL]:
        updates = [
            _calibrate(
                client.update(model, [losses], spec.learning_rate, eraser_steps(spec), spec.l2), lengths[client.number]
            )
            for client in clients
        ]
        velocity = spec.server_momentum * velocity + _average(clients, updates)
        _move(model, velocity)
        data.history.append(deepcopy(model))
    return model


def eraser_steps(spec: UnlearnSpec) -> int:
    return math.ceil(ERASER_SHARE * spec.local_steps)


def _calibrate(update: list[Tensor], lengths: Tensor) -> list[Tensor]:
    return [length * normalize(layer.flatten(), dim=0) for layer, length in zip(update, lengths, strict=True)]


def newton(model: nn.Module, data: UnlearningData) -> nn.Module:
    """Take one damped Newton step that undoes the part of the gradient which the request changes."""
    spec, weights, shapes = data.spec, parameters_to_vector(model.parameters()).detach(), dict(model.named_parameters())

    def training_loss(vector: Tensor, among: Tensor) -> Tensor:
        parts = vector.split([each.numel() for each in shapes.values()])
        named = {name: part.view_as(shapes[name]) for name, part in zip(shapes, parts, strict=True)}
        logits = torch.func.functional_call(model, named, data.x)
        return binary_cross_entropy_with_logits(
            logits, data.y, mean_over(among) * data.class_weights(among), reduction="sum"
        )

    gradient, everyone = torch.func.grad(training_loss), torch.ones_like(data.forgotten)
    ridge = spec.l2 + 1 / (spec.learning_rate * spec.rounds * spec.local_steps)
    hessian = torch.func.jacrev(gradient)(weights, data.retained) + ridge * torch.eye(len(weights)).to(weights)
    step = torch.linalg.solve(hessian, gradient(weights, everyone) - gradient(weights, data.retained))
    _move(model, step)
    data.history.append(deepcopy(model))
    return model
