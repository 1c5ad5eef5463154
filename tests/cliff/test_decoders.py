import numpy as np
import torch
from torch import nn

from core import CliffSpec
from core.base.progress import Progress
from core.cliff.engine import decoders
from core.cliff.engine.threat import Attacker
from core.engine.tensors import generator

from .planted import CPU


def test_a_stack_computes_what_plain_networks_compute():
    stack, x = decoders.Stack(3, [5, 8, 4], generator("weights")), torch.randn(3, 7, 5, generator=generator("x"))
    with torch.no_grad():
        for parameter in stack.parameters():
            parameter += torch.randn(parameter.shape, generator=generator("members differ"))
    for member in range(3):
        plain = nn.Sequential(nn.Linear(5, 8), nn.LayerNorm(8), nn.GELU(), nn.Linear(8, 4))
        weights, biases = [w[member].T for w in stack.weights], [b[member, 0] for b in stack.biases]
        own = weights[0], biases[0], stack.gains[0][member, 0], stack.offsets[0][member, 0], weights[1], biases[1]
        plain.load_state_dict(dict(zip(plain.state_dict(), own, strict=True)))
        torch.testing.assert_close(stack(x)[member], plain(x[member]))


def test_decoders_trained_together_equal_those_trained_alone(adult):
    spec = CliffSpec(hidden=[16], epochs=6, patience=2)
    attacker = Attacker(spec, 0, CPU, adult.columns, adult.known, adult.sensitive, None, adult.values[:200])
    inputs, learns = np.random.default_rng(0).normal(size=(3, 200, 6)), np.eye(3)
    together = decoders.fit(attacker, inputs, learns, Progress(), validate=True).stack.state_dict()
    for member in range(3):
        alone = decoders.fit(attacker, inputs[[member]], learns[[member]], Progress(), validate=True)
        for name, tensor in alone.stack.state_dict().items():
            torch.testing.assert_close(together[name][member], tensor[0], atol=1e-4, rtol=0)
