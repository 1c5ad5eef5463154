"""This baseline runs the unlearning grid as a plain loop: one model, one client and one autograd step at a time.

It is the benchmark's baseline, and the tests' reference for the batched engine.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from core.unlearn.engine.requests import Request, Trial

Average = Callable[[list[Tensor], list[int]], Tensor]


def average(weights: list[Tensor], counts: list[int]) -> Tensor:
    return torch.stack([count * own for own, count in zip(weights, counts, strict=True)]).sum(dim=0) / sum(counts)


@dataclass(frozen=True)
class Term:
    """This class is a sum of weighted cross-entropies over some rows."""

    rows: np.ndarray
    targets: Tensor
    weights: Tensor


@dataclass(frozen=True)
class Plain:
    request: Request
    trial: Trial
    average: Average = average

    @property
    def y(self) -> Tensor:
        return torch.tensor(self.request.data.train.y, dtype=torch.float32)

    def x(self, case: int | None) -> Tensor:
        x = self.request.data.train.x
        return torch.tensor(x if case is None else x * self.request.cases[case].features)

    def mean_loss(self, rows: np.ndarray, balanced_on: np.ndarray, sign: int = 1) -> Term:
        positive = self.y[balanced_on].mean()
        return Term(rows, self.y, sign * torch.where(self.y > 0, 0.5 / positive, 0.5 / (1 - positive)) / rows.sum())

    def fedavg(
        self, x: Tensor, terms: Sequence[Term], counted: np.ndarray, l2: float, start: Tensor, step: float, rounds: int
    ) -> Tensor:
        held = [self.trial.owners == client for client in np.unique(self.trial.owners[counted])]
        counts = [int((mine & counted).sum()) for mine in held]
        local_data = [
            [(x[rows], term.targets[rows], term.weights[rows]) for term in terms if (rows := mine & term.rows).any()]
            for mine in held
        ]
        weights = start
        for _ in range(rounds):
            updates = []
            for batches, count in zip(local_data, counts, strict=True):
                own = weights.clone().requires_grad_()
                optimiser = torch.optim.SGD([own], step, weight_decay=l2)
                for _ in range(self.request.spec.local_steps if batches else 0):
                    optimiser.zero_grad()
                    losses = [cross_entropy(rows @ own, y, each, reduction="sum") for rows, y, each in batches]
                    (torch.stack(losses).sum() * sum(counts) / count).backward()
                    optimiser.step()
                updates.append(own.detach())
            weights = self.average(updates, counts)
        return weights

    def train(self, case: int | None = None) -> Tensor:
        """Return the original model, or a case's retraining."""
        spec, x, rows = (
            self.request.spec,
            self.x(case),
            self.trial.present if case is None else self.trial.retained[case],
        )
        blank = torch.zeros(x.shape[1])
        return self.fedavg(x, [self.mean_loss(rows, rows)], rows, spec.l2, blank, spec.learning_rate, spec.rounds)

    def unlearn(self, method: str, case: int, original: Tensor, step: float) -> Tensor:
        spec, x, present, kept = self.request.spec, self.x(case), self.trial.present, self.trial.retained[case]
        if method == "finetune":
            start = original * torch.tensor(self.request.cases[case].features)
            return self.fedavg(x, [self.mean_loss(kept, kept)], kept, spec.l2, start, step, spec.unlearning_rounds)
        terms = [self.mean_loss(self.trial.forgotten[case], present, sign=-1)]
        if method == "gradient_difference":
            terms.append(self.mean_loss(kept, present))
        if method == "kl":  # cross-entropy with the original's answers differs from the divergence by a constant
            terms.append(Term(kept, (x @ original).sigmoid(), torch.full((len(x),), 1 / kept.sum())))
        return self.fedavg(x, terms, present, 0, original, step, spec.unlearning_rounds)

    def newton(self, case: int, original: Tensor) -> Tensor:
        spec, x, p = self.request.spec, self.x(case), (self.x(case) @ original).sigmoid()
        before, after = (
            torch.tensor(rows) * self.mean_loss(rows, rows).weights
            for rows in (self.trial.present, self.trial.retained[case])
        )
        ridge = spec.l2 + 1 / (spec.learning_rate * spec.rounds * spec.local_steps)
        hessian = x.T @ (x * (after * p * (1 - p))[:, None]) + ridge * torch.eye(len(original))
        return original + torch.linalg.solve(hessian, x.T @ ((before - after) * (p - self.y)))

    def every_method(self, methods: Sequence[str]) -> list[dict[str, Tensor]]:
        """Return each case's weights, untuned."""
        original, step = self.train(), self.request.spec.unlearning_step
        return [
            {"original": original, "retrain": self.train(case)}
            | {method: self.unlearn(method, case, original, step) for method in methods}
            | ({} if self.request.spec.forget == "columns" else {"newton": self.newton(case, original)})
            for case in range(len(self.request.cases))
        ]
