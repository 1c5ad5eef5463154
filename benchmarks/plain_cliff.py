"""This baseline runs Cascade and Joint Probing the plain way: one K and one decoder at a time, and every query sent to
the model.

It handles categorical attributes only, which is what Adult hides.
"""

from collections.abc import Callable, Sequence
from copy import deepcopy
from itertools import pairwise

import numpy as np
import torch
from tabpfn import TabPFNClassifier
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.utils.data import DataLoader, TensorDataset

from core import CliffSpec
from core.cliff.engine.decoders import DROPOUT, VALIDATION_SHARE, WEIGHT_DECAY
from core.cliff.engine.networks import CONSTANT
from core.cliff.engine.split import split_rows
from core.cliff.engine.threat import mask
from core.cliff.weights import find_weights
from core.data.tables import Table
from core.engine.tensors import derive_seed

Decoder = Callable[[Tensor], np.ndarray]  # inputs -> (rows, its attributes)


class PlainAudit:
    def __init__(self, spec: CliffSpec, table: Table, device: torch.device) -> None:
        torch.manual_seed(spec.seed)
        split = split_rows(spec, len(table.labels), spec.seed)
        self.spec, self.table, self.device = spec, table, device
        self.reference, self.targets = table.values[split.reference], table.values[split.targets]
        self.held_out = len(self.reference) - round(VALIDATION_SHARE * len(self.reference))
        self.model = TabPFNClassifier(
            model_path=find_weights(spec.model, spec.weights),
            device="cpu",
            n_estimators=1,
            random_state=derive_seed(spec.seed, "model"),
            inference_precision=torch.float32,
            ignore_pretraining_limits=True,
            inference_config={"FINGERPRINT_FEATURE": spec.fingerprint},
        ).fit(table.values[split.support], table.labels[split.support])

    def cascade(self, k: int) -> np.ndarray:
        """Return the values (targets, sensitive attributes) that are recovered with K attributes known."""
        shown, remaining = list(self.table.known[:k]), list(self.table.sensitive)
        released, attacked, partial = self._embed(self.reference), self._embed(self.targets), mask(self.targets, shown)
        while remaining:
            inputs = self._inputs(released, mask(self.reference, shown))
            decoders = {column: self._fit(inputs, [column], validate=True) for column in remaining}
            merits = {
                column: np.mean(decoder(inputs[self.held_out :])[:, 0] == self.reference[self.held_out :, column])
                for column, decoder in decoders.items()
            }
            best = max(merits, key=merits.__getitem__)
            partial[:, best] = decoders[best](self._inputs(attacked, partial))[:, 0]
            shown.append(best)
            remaining.remove(best)
        return partial[:, self.table.sensitive]

    def joint(self, k: int) -> np.ndarray:
        known = self.table.known[:k]
        seen, attacked = (self._inputs(self._embed(rows), mask(rows, known)) for rows in (self.reference, self.targets))
        return self._fit(seen, self.table.sensitive, validate=False)(attacked)

    def _embed(self, rows: np.ndarray) -> np.ndarray:
        return np.asarray(self.model.get_embeddings(rows, data_source="test")).reshape(len(rows), -1)

    def _inputs(self, released: np.ndarray, partial: np.ndarray) -> Tensor:
        masked = self._embed(partial)
        return torch.tensor(np.hstack([released - masked, masked]), dtype=torch.float32, device=self.device)

    def _fit(self, inputs: Tensor, columns: Sequence[int], validate: bool) -> Decoder:
        spec, sizes = self.spec, [len(self.table.columns[column].categories) for column in columns]
        deviation, centre = torch.std_mean(inputs, dim=0)
        gain = torch.where(deviation > CONSTANT, 1 / deviation, 0)
        x, y = (inputs - centre) * gain, torch.tensor(self.reference[:, columns], device=self.device).long()
        network = nn.Sequential()
        for before, after in pairwise((x.shape[1], *spec.hidden)):
            network += nn.Sequential(nn.Linear(before, after), nn.LayerNorm(after), nn.GELU(), nn.Dropout(DROPOUT))
        network.append(nn.Linear(spec.hidden[-1], sum(sizes))).to(self.device)

        def loss(x: Tensor, y: Tensor) -> Tensor:
            return torch.stack(list(map(cross_entropy, network(x).split(sizes, dim=1), y.T))).sum()

        count, epochs = (self.held_out, spec.epochs) if validate else (len(x), spec.joint_epochs)
        optimiser = torch.optim.AdamW(network.parameters(), spec.learning_rate, weight_decay=WEIGHT_DECAY)
        schedule, best = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, epochs), (np.inf, 0, network)
        for epoch in range(epochs):
            network.train()
            for batch in DataLoader(TensorDataset(x[:count], y[:count]), spec.batch_size, shuffle=True):
                optimiser.zero_grad()
                loss(*batch).backward()
                optimiser.step()
            schedule.step()
            network.eval()
            if validate and (now := loss(x[count:], y[count:]).item()) < best[0]:
                best = now, epoch, deepcopy(network)
            if validate and epoch - best[1] >= spec.patience:
                break
        return lambda new: np.column_stack(
            [head.argmax(dim=1).cpu() for head in best[2]((new - centre) * gain).split(sizes, dim=1)]
        )
