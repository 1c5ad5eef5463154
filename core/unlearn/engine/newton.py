"""This module holds one Newton step towards the retrained model, after Guo and others' certified removal (2020).

It is for logistic regression. The gradient and the Hessian are sums over clients, so it takes one round. It earns no
certificate here: that needs a converged model, rows of unit length and noise in the training loss.
"""

import torch
from torch import Tensor

from .objectives import Unlearning, training


def newton_step(request: Unlearning, damping: float) -> Tensor:
    """Return the step (W, V, d) that is to be added to the original weights.

    It undoes the part of the gradient that the request changes, and not what unfinished training left over. `damping`
    keeps it out of the flat directions along which that training never moved, and retraining would not either.
    """
    clients, weights, after = request.clients, request.original, request.retrain()
    before, probabilities = training(clients, request.present, request.l2), clients.probabilities(weights)
    change = (((before.coefficients - after.coefficients) * (probabilities - clients.y)) @ clients.x).sum(dim=1)
    curvatures = (after.coefficients * probabilities * (1 - probabilities)).unbind(dim=2)
    x = clients.x.flatten(1, 2)
    hessians = torch.stack([x.mT @ (x * each.flatten(1)[..., None]) for each in curvatures], dim=1)
    ridge = (request.l2 + damping) * torch.eye(x.shape[-1], device=x.device)
    return torch.linalg.solve(hessians + ridge, change[..., None])[..., 0]
