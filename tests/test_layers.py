import pytest
import torch
from torch import nn

from core import LeaklabError
from core.engine.layers import CutNetwork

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
