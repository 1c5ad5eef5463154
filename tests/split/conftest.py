from functools import cache

import pytest

from core import CutSpec
from core.base.progress import Progress
from core.results.checkpoints import Checkpoints
from core.split.engine.defences import Defence
from core.split.engine.training import Training, train


@pytest.fixture(scope="package")
def training(digits):
    def make(method="sl", cut=1, defence=None, **settings):
        spec = CutSpec(**{"rounds": 2, "precision": "float32", "shift": 1, "batch_size": 20} | settings)
        return Training(spec, digits, 0, method, cut, defence or Defence())

    return make


@pytest.fixture(scope="package")
def trained(training):
    """A function from the arguments of `training` to the outcome of that training, computed once. Do not change it."""
    return cache(lambda *arguments, **settings: train(training(*arguments, **settings), Checkpoints(), Progress()))
