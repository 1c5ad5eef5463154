import pytest

from core import CutSpec
from core.split.engine.defences import Defence
from core.split.engine.training import Training


@pytest.fixture
def training(digits):
    def make(method="sl", cut=1, defence=None, **settings):
        spec = CutSpec(**{"rounds": 2, "precision": "float32", "shift": 1, "batch_size": 20} | settings)
        return Training(spec, digits, 0, method, cut, defence or Defence())

    return make
