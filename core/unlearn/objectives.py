"""What training and each unlearning method minimise. The three gradient methods follow the TOFU benchmark's losses.

TOFU pairs each forgotten row with one random retained row. These steps are full-batch, so they take the expectation of
that: the mean over all retained rows.
"""

import torch
from torch import Tensor

from .federation import Clients, Objective


def _mean_over(rows: Tensor) -> Tensor:
    return rows / rows.sum(dim=(1, 2), keepdim=True).clamp(min=1)


def _class_weights(clients: Clients, rows: Tensor) -> Tensor:
    """Weights that give both classes of `rows` the same total, and average 1."""
    positive = (clients.y * _mean_over(rows)).sum(dim=(1, 2), keepdim=True)
    share = torch.where(clients.y > 0, positive, 1 - positive)
    return torch.where(share > 0, 0.5 / share, 0)


def training(clients: Clients, rows: Tensor, l2: float) -> Objective:
    """Class-balanced cross-entropy on `rows` (S, C, m, V). The other rows have no part in it, nor in its weights."""
    return Objective(_mean_over(rows) * _class_weights(clients, rows), clients.y, rows, l2)


def gradient_ascent(clients: Clients, forgotten: Tensor, _original: Tensor) -> Objective:
    """Raise the loss on the forgotten rows."""
    return Objective(-_mean_over(forgotten) * _class_weights(clients, clients.present), clients.y, clients.present)


def gradient_difference(clients: Clients, forgotten: Tensor, _original: Tensor) -> Objective:
    """Raise the loss on the forgotten rows, and lower it on the retained ones."""
    difference = _mean_over(clients.present & ~forgotten) - _mean_over(forgotten)
    return Objective(difference * _class_weights(clients, clients.present), clients.y, clients.present)


def kl(clients: Clients, forgotten: Tensor, original: Tensor) -> Objective:
    """Raise the loss on the forgotten rows, and stay near the original model's answers on the retained ones."""
    coefficients = gradient_ascent(clients, forgotten, original).coefficients + _mean_over(clients.present & ~forgotten)
    targets = torch.where(forgotten, clients.y, (clients.x @ original[:, None]).sigmoid())
    return Objective(coefficients, targets, clients.present)


METHODS = {"gradient_ascent": gradient_ascent, "gradient_difference": gradient_difference, "kl": kl}
