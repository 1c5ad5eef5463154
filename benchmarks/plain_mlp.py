"""This baseline trains and unlearns the MLP as a plain torch loop: one model, one client and one step at a time.

It is the benchmark's baseline, and the tests' reference for the batched engine.
"""

from copy import deepcopy

import numpy as np
import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits

from core.unlearn.engine.methods import Training
from core.unlearn.engine.networks import Perceptron
from core.unlearn.engine.outcomes import Predict
from core.unlearn.engine.plain import predictor, unlearn_plainly
from core.unlearn.engine.requests import Request, Trial


def train(request: Request, trial: Trial, rows: np.ndarray, features: np.ndarray) -> tuple[nn.Module, Training]:
    """Train by FedAvg with momentum at the server, on a class-balanced loss."""
    spec, data = request.spec, request.data.train
    network = Perceptron(data.x.shape[1], spec.hidden)
    model = network.module(network.initial(trial.seed))
    kept = Training(deepcopy(model), torch.zeros(spec.rounds, spec.clients, 2))
    server, clients = torch.optim.SGD(model.parameters(), 1, spec.momentum), {}
    for client in np.unique(trial.owners[rows]):
        x, y = data.x[rows & (trial.owners == client)] * features, data.y[rows & (trial.owners == client)]
        balance = 0.5 / np.where(y, data.y[rows].mean(), 1 - data.y[rows].mean())
        clients[client] = [torch.tensor(each, dtype=torch.float32) for each in (x, y, balance)]
    for round_ in range(spec.rounds):
        server.zero_grad()
        for client, (x, y, balance) in clients.items():
            local = deepcopy(model)
            optimiser = torch.optim.SGD(local.parameters(), spec.learning_rate, weight_decay=spec.l2)
            for _ in range(spec.local_steps):
                optimiser.zero_grad()
                binary_cross_entropy_with_logits(local(x), y, balance).backward()
                optimiser.step()
            for layer, (old, new) in enumerate(zip(model.parameters(), local.parameters(), strict=True)):
                update = (old - new).detach()
                kept.lengths[round_, client, layer] = update.norm()
                old.grad = (0 if old.grad is None else old.grad) + update * len(y) / rows.sum()
        server.step()
    return model, kept


def every_method(request: Request, trial: Trial) -> list[dict[str, Predict]]:
    """Return each case's models."""
    everything = np.ones_like(request.cases[0].features)
    original, kept = train(request, trial, trial.present, everything)
    return [
        {
            "original": predictor(original, everything),
            "retrain": predictor(train(request, trial, trial.retained[q], case.features)[0], case.features),
        }
        | {name: unlearn_plainly(name, original, kept, request, trial, q).predict for name in request.functions}
        for q, case in enumerate(request.cases)
    ]
