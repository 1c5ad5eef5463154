"""Small requests, and the weights behind an outcome."""

import numpy as np
import torch

from core import UnlearnSpec
from core.base.progress import Progress
from core.data.tables import load_table
from core.unlearn.engine.data import prepare
from core.unlearn.engine.requests import read_request
from core.unlearn.parts import MODELS

CPU = torch.device("cpu")
SMALL = {"dataset": "heart", "repeats": 2, "rates": [0.05, 0.3], "rounds": 4, "unlearning_rounds": 3, "device": "cpu"}


def request_of(**settings):
    spec = UnlearnSpec(**SMALL | settings)
    return read_request(spec, prepare(spec, load_table(spec.dataset)))


def engine_of(request):
    return MODELS[request.spec.model].function(request, CPU)


def weights_of(request, trials):
    """By trial and case, each method's weights."""
    unit = np.eye(request.data.train.x.shape[1], dtype=np.float32)
    return [
        [{prefix + method: outcome.predict(unit) for (prefix, method), outcome in case.items()} for case in cases]
        for cases in engine_of(request).unlearn(trials, Progress())
    ]
