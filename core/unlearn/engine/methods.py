"""This module holds the unlearning methods as plain functions of any torch model and its data, with gradients by
autograd.

Ascent, difference and KL follow the TOFU benchmark's losses. `objectives.py` has the same losses for the fast path.
"""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from ..spec import UnlearnSpec

RowLosses = Callable[[Tensor, Tensor], Tensor]  # It maps some rows' logits and numbers to their terms of the objective.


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
    history: list[nn.Module] = field(default_factory=list)  # `fedavg` adds the server's model after each round.

    @property
    def retained(self) -> Tensor:
        return ~self.forgotten

    def class_weights(self, among: Tensor | None = None) -> Tensor:
        """Return a weight for each row that gives both classes the same total among those rows, and averages 1."""
        positive = (self.y if among is None else self.y[among]).mean()
        share = torch.where(self.y > 0, positive, 1 - positive)
        return torch.where(share > 0, 0.5 / share, 0)

    def fedavg(self, model: nn.Module, losses: RowLosses, among: Tensor | None = None, l2: float = 0) -> nn.Module:
        """Minimise the sum of the rows' losses by FedAvg, with the spec's unlearning rounds and step size."""
        rows = torch.arange(len(self.y), device=self.y.device)
        rows = rows if among is None else rows[among]
        clients = [rows[self.owners[rows] == owner] for owner in self.owners[rows].unique()]
        for _ in range(self.spec.unlearning_rounds):
            local = [self._local_steps(model, losses, held, len(held) / len(rows), l2) for held in clients]
            average = sum(len(held) / len(rows) * weights for held, weights in zip(clients, local, strict=True))
            vector_to_parameters(torch.as_tensor(average), model.parameters())
            self.history.append(deepcopy(model))
        return model

    def _local_steps(self, model: nn.Module, losses: RowLosses, held: Tensor, share: float, l2: float) -> Tensor:
        local = deepcopy(model)
        optimiser = torch.optim.SGD(local.parameters(), self.spec.unlearning_step, weight_decay=l2)
        for _ in range(self.spec.local_steps):
            optimiser.zero_grad()
            (losses(local(self.x[held]), held).sum() / share).backward()
            optimiser.step()
        return parameters_to_vector(local.parameters()).detach()


def mean_over(rows: Tensor) -> Tensor:
    """Return the coefficients that average over the rows of a mask."""
    return rows / rows.sum().clamp(min=1)


def cross_entropy(coefficients: Tensor, targets: Tensor) -> RowLosses:
    """A negative coefficient makes a row's loss rise, and a soft target turns the term into a KL divergence."""

    def losses(logits: Tensor, rows: Tensor) -> Tensor:
        return coefficients[rows] * binary_cross_entropy_with_logits(logits, targets[rows], reduction="none")

    return losses


def finetune(model: nn.Module, data: UnlearningData) -> nn.Module:
    """Go on training, on the retained rows."""
    coefficients = mean_over(data.retained) * data.class_weights(data.retained)
    return data.fedavg(model, cross_entropy(coefficients, data.y), among=data.retained, l2=data.spec.l2)


def gradient_ascent(model: nn.Module, data: UnlearningData) -> nn.Module:
    """Raise the loss on the forgotten rows."""
    return data.fedavg(model, cross_entropy(-mean_over(data.forgotten) * data.class_weights(), data.y))


def gradient_difference(model: nn.Module, data: UnlearningData) -> nn.Module:
    """Raise the loss on the forgotten rows, and lower it on the retained ones."""
    coefficients = (mean_over(data.retained) - mean_over(data.forgotten)) * data.class_weights()
    return data.fedavg(model, cross_entropy(coefficients, data.y))


def kl(model: nn.Module, data: UnlearningData) -> nn.Module:
    """Raise the loss on the forgotten rows, and stay near the original model's answers on the retained ones."""
    targets = torch.where(data.forgotten, data.y, model(data.x).detach().sigmoid())
    coefficients = mean_over(data.retained) - mean_over(data.forgotten) * data.class_weights()
    return data.fedavg(model, cross_entropy(coefficients, targets))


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
    vector_to_parameters(weights + step, model.parameters())
    data.history.append(deepcopy(model))
    return model
