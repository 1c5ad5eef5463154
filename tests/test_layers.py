import threading

import pytest
import torch
from torch import nn
from torch.nn.utils import parametrizations, prune

from core import LeaklabError
from core.engine.layers import CutNetwork
from core.engine.tensors import seeded
from core.engine.unwrap import plain_weights

X = torch.randn(4, 6, generator=torch.Generator().manual_seed(0))


class Awkward(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.inner, self.last, self.unused = (nn.Linear(6, 6) for _ in range(4))
        self.relu, self.memory, self.drop = nn.ReLU(inplace=True), nn.GRU(6, 6, batch_first=True), nn.Dropout()

    def forward(self, x):
        x = self.relu(self.first(x))
        x = self.relu(x + self.inner(x))
        return {"scores": self.last(self.drop(self.memory(x[:, None])[0][:, 0]))}


def test_a_cut_sends_the_layers_output_and_changes_neither_the_answer_nor_the_module():
    module = Awkward()
    network = CutNetwork.of(module, ["drop", "first"], X, "")
    assert network.cuts == ("first", "drop")
    assert torch.equal(network.send(X, ["first"])[0], module.first(X))  # before the ReLU that works in place
    assert module.training
    assert module.first.weight.requires_grad
    assert torch.allclose(network.answer(X, "first", lambda sent: sent), module.eval()(X)["scores"], atol=1e-6)
    assert len(network.answer(X, "first", torch.zeros_like).round(decimals=4).unique(dim=0)) == 1


@pytest.mark.parametrize(
    ("cuts", "inputs", "message"),
    [
        (["inner"], X, "no single tensor, since another path"),
        (["relu"], X, "no single tensor, since that layer runs 2 times"),
        (["unused"], X, "runs 0 times"),
        (["memory"], X, "returns a tuple"),
        (["frist"], X, "did you mean 'first'"),
        ([], X, "Name the layers"),
        (["first"], X[:, :5], r"does not take an input of size 5 \(mat1.*\); give six\.$"),
    ],
)
def test_a_wrong_cut_or_input_gets_a_sentence(cuts, inputs, message):
    with pytest.raises(LeaklabError, match=message):
        CutNetwork.of(Awkward(), cuts, inputs, "give six")


def mlp():
    return nn.Sequential(nn.Linear(6, 5), nn.Sequential(nn.Tanh(), nn.Linear(5, 4)), nn.Linear(4, 2))


def compiled(module):
    return torch.compile(module, backend="eager")


def on(place, change):
    def changed(module):
        module[place] = change(module[place])
        return module

    return changed


def with_last_output(module):
    module.outputs = {"last": [module(X)]}
    return module


SAVED = {
    "DataParallel": nn.DataParallel,
    "compiled": compiled,
    "compiled DataParallel": lambda module: compiled(nn.DataParallel(module)),
    "DataParallel, twice, of a compiled one": lambda module: nn.DataParallel(nn.DataParallel(compiled(module))),
    "a compiled block": on(1, compiled),
    "a parallel block": on(1, nn.DataParallel),
    "pruned": on(0, lambda layer: prune.l1_unstructured(layer, "weight", 0.5)),
    "pruned and parallel": lambda module: nn.DataParallel(on(2, lambda layer: prune.identity(layer, "bias"))(module)),
    "weight_norm": on(0, nn.utils.weight_norm),
    "weight_norm by column": on(0, lambda layer: parametrizations.weight_norm(layer, dim=1)),
    "weight_norm of the whole": on(0, lambda layer: parametrizations.weight_norm(layer, dim=None)),
}
HELD = SAVED | {"spectral_norm": on(0, nn.utils.spectral_norm), "a kept output": with_last_output}


def trained(change):
    """Return the changed module after a step of training, which moves every factor of a weight."""
    with seeded(X.device, "mlp"):
        module = change(mlp())
    module(X).square().sum().backward()
    torch.optim.SGD(module.parameters(), 0.1).step()
    return module.eval()


@pytest.mark.filterwarnings("ignore:.*weight_norm.*deprecated")
@pytest.mark.parametrize("change", HELD)
def test_a_module_is_cut_as_training_left_it(change):
    module = trained(HELD[change])
    names, expected = list(module.state_dict()), module(X)
    network = CutNetwork.of(module, ["1.1"], X, "")
    assert torch.allclose(network.answer(X, "1.1", lambda sent: sent), expected, atol=1e-6)
    assert (network.send(X, ["1.1"])[0].shape, list(module.state_dict())) == ((4, 4), names)


def test_a_wrapped_layer_is_also_known_by_its_wrapped_name():
    assert CutNetwork.of(nn.DataParallel(mlp()), ["module.1", "0", "1"], X, "").cuts == ("0", "1")


@pytest.mark.filterwarnings("ignore:.*weight_norm.*deprecated")
@pytest.mark.parametrize("change", [*SAVED.values(), torch.optim.swa_utils.AveragedModel], ids=[*SAVED, "averaged"])
def test_weights_load_into_the_plain_module_as_training_saved_them(change):
    module, plain = trained(change), mlp()
    plain.load_state_dict(plain_weights(module.state_dict(), plain))
    assert torch.allclose(plain(X), module(X), atol=1e-6)


def test_a_module_that_cannot_be_copied_gets_a_sentence():
    module = mlp()
    module.lock = threading.Lock()
    with pytest.raises(LeaklabError, match="cannot be copied"):
        CutNetwork.of(module, ["0"], X, "")
