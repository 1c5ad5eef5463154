import numpy as np
import pytest
import torch
from torch.nn.functional import binary_cross_entropy_with_logits, logsigmoid

from core import UnlearnSpec
from core.data.tables import load_table
from core.unlearn.federation import Clients
from core.unlearn.study import Rows, draw_requests, prepare, run_methods
from core.work import Progress

CPU = torch.device("cpu")
SMALL = {"dataset": "heart", "repeats": 2, "rates": [0.05, 0.3], "rounds": 4, "unlearning_rounds": 3}


def setup(**settings):
    spec = UnlearnSpec(**SMALL | settings)
    data = prepare(spec, load_table("heart"))
    requests = draw_requests(spec, len(data.y_train))
    return spec, data, requests, run_methods(spec, data, requests, CPU, Progress())


def tensors(data):
    return torch.tensor(data.x_train), torch.tensor(data.y_train, dtype=torch.float32)


def balanced_losses(x, y, weights, among):
    positive = y[among].mean()
    return binary_cross_entropy_with_logits(
        x @ weights, y, torch.where(y > 0, 0.5 / positive, 0.5 / (1 - positive)), reduction="none"
    )


def descend(loss, weights, steps, step_size):
    for _ in range(steps):
        weights = weights - step_size * torch.func.grad(loss)(weights)
    return weights


def test_one_client_fedavg_equals_central_training():
    spec, data, _, histories = setup(clients=1)
    x, y = tensors(data)

    def loss(weights):
        return balanced_losses(x, y, weights, slice(None)).mean() + spec.l2 / 2 * weights @ weights

    central = descend(loss, torch.zeros(x.shape[1]), spec.rounds * spec.local_steps, spec.learning_rate)
    np.testing.assert_allclose(histories["original"][0, 0, -1], central, atol=1e-5)


def test_batched_retraining_equals_a_loop_over_clients():
    spec, data, requests, histories = setup(clients=4)
    x, y = tensors(data)
    clients = Clients.deal(x, y, 4, spec.seeds)
    for seed in range(2):
        for rate in range(2):
            kept, weights = torch.tensor(~requests[seed, :, rate]), torch.zeros(x.shape[1])
            shares = [rows[(rows >= 0) & kept[rows]] for rows in clients.rows[seed]]
            for _ in range(spec.rounds):
                losses = (
                    lambda w, rows=rows, kept=kept: balanced_losses(x, y, w, kept)[rows].mean() + spec.l2 / 2 * w @ w
                    for rows in shares
                )
                local = [descend(loss, weights, spec.local_steps, spec.learning_rate) for loss in losses]
                weights = sum(len(rows) * own for rows, own in zip(shares, local, strict=True)) / kept.sum()
            np.testing.assert_allclose(histories["retrain"][seed, rate, -1], weights, atol=1e-5)


@pytest.mark.parametrize("method", ["gradient_ascent", "gradient_difference", "kl"])
def test_each_method_descends_its_stated_loss(method):
    _, data, requests, histories = setup(clients=3, local_steps=1, unlearning_step=0.5)
    (x, y), gone = tensors(data), torch.tensor(requests[1, :, 1])
    original = torch.tensor(histories["original"][1, 1, -1])

    def loss(weights):
        losses, before, after = balanced_losses(x, y, weights, slice(None)), x @ original, x @ weights
        kl = sum((sign * before).sigmoid() * (logsigmoid(sign * before) - logsigmoid(sign * after)) for sign in (1, -1))
        keeping = {"gradient_ascent": 0, "gradient_difference": losses[~gone].mean(), "kl": kl[~gone].mean()}
        return keeping[method] - losses[gone].mean()

    np.testing.assert_allclose(histories[method][1, 1, -1], descend(loss, original, 3, 0.5), atol=1e-5)


def test_retraining_owes_nothing_to_the_forgotten_rows():
    spec, data, requests, histories = setup()
    gone = requests[0, :, 0]
    other = Rows(np.where(gone[:, None], 9, data.x_train), data.y_train ^ gone, data.x_test, data.y_test)
    changed = run_methods(spec, other, requests, CPU, Progress())
    np.testing.assert_array_equal(changed["retrain"][0, 0], histories["retrain"][0, 0])
    assert not np.allclose(changed["original"][0, 0], histories["original"][0, 0])


def test_the_residual_is_zero_for_retraining_alone(tiny):
    for row in tiny("unlearn").select("residual"):
        assert (row.value == 0) == (row["method"] == "retrain")
