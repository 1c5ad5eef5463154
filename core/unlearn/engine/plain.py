"""This module runs a method's own function on one model at a time, where an engine has no fast path for that method."""

import time
from copy import deepcopy

import numpy as np
import torch
from torch import nn

from ...base.errors import LeaklabError
from ...engine.tensors import seeded
from .methods import Training, UnlearningData
from .outcomes import FLOAT, Outcome, Predict
from .requests import Request, Trial
from .standard import Standard


def unlearn_plainly(name: str, model: nn.Module, training: Training, request: Request, trial: Trial, q: int) -> Outcome:
    """Run a method's function. Its rounds in `data.fedavg` are counted, and any other work counts as one round."""
    device, train, features = next(model.parameters()).device, request.data.train, request.cases[q].features
    arrays = train.x * features, train.y.astype(np.float32), trial.owners, trial.forgotten[q]
    x, y, owners, forgotten = (torch.tensor(array[trial.present], device=device) for array in arrays)
    standard, original = Standard(request, trial.forgotten[q]), predictor(model, np.ones_like(features))

    def is_done(current: nn.Module) -> bool:
        return request.spec.stops and bool(standard.stops(predictor(deepcopy(current), features), original))

    strength, started = request.cases[q].strength(name), time.perf_counter()
    data = UnlearningData(x, y, owners, forgotten, request.spec, training, is_done, strength=strength)
    with seeded(device, trial.seed, "method"):  # A control then draws the same noise as its case.
        unlearned = request.functions[name](deepcopy(model), data)
    if not isinstance(unlearned, nn.Module):
        raise LeaklabError("An unlearning method must return a torch module; end it with `return model`.")
    path = [predictor(each, features) for each in (model, *data.history[:-1], unlearned)]
    sent = 2 * FLOAT * sum(each.numel() for each in model.parameters()) * len(owners.unique())
    seconds = (time.perf_counter() - started) / (len(path) - 1)
    return Outcome(path[-1], lambda rows: np.stack([predict(rows) for predict in path]), sent, seconds, len(path) - 1)


def predictor(model: nn.Module, features: np.ndarray) -> Predict:
    @torch.no_grad()
    def predict(x: np.ndarray) -> np.ndarray:
        return model.eval()(torch.tensor(x * features, device=next(model.parameters()).device)).cpu().numpy()

    return predict
