"""This baseline runs the four-cut study written the plain way: a DataLoader, per-image transforms, float32 and one
training a cut.
"""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, mse_loss
from torch.utils.data import DataLoader, Dataset
from torchvision import transforms

from core import CutSpec
from core.data.images import CLASSES, SIZE, ImageSet
from core.split.engine.decoders import PublishedDecoder
from core.split.engine.network import measure_shapes
from core.split.engine.probes import Evidence, published_probe
from core.split.engine.quality import psnr, ssim
from core.split.engine.resnet import resnet18
from core.split.spec import PROBE_SHARE

Scores = dict[str, float]


class Pictures(Dataset[tuple[Tensor, int]]):
    def __init__(self, images: np.ndarray, labels: np.ndarray, *steps: Any) -> None:
        self.images, self.labels, self.transform = images, labels, transforms.Compose([*steps, transforms.ToTensor()])

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, index: int) -> tuple[Tensor, int]:
        return self.transform(Image.fromarray(self.images[index])), int(self.labels[index])


class PlainStudy:
    def __init__(self, spec: CutSpec, images: ImageSet, device: torch.device) -> None:
        torch.manual_seed(spec.seed)
        self.spec, self.images, self.device = spec, images, device
        self.test = Pictures(images.x_test, images.y_test)
        self.networks: dict[int, nn.Sequential] = {}

    def batches(self, pictures: Pictures, size: int, shuffle: bool = False) -> Iterator[tuple[Tensor, Tensor]]:
        for images, labels in DataLoader(pictures, size, shuffle):
            yield images.to(self.device), labels.to(self.device)

    def training(self) -> Scores:
        return {f"accuracy, cut {cut}": self._train(cut) for cut in self.spec.cuts}

    def inversion(self) -> Scores:
        return {f"PSNR, cut {cut}": self._invert(cut) for cut in self.spec.cuts}

    def labels(self) -> Scores:
        return {f"labels read, cut {cut}": self._read_labels(cut) for cut in self.spec.cuts}

    def _train(self, cut: int) -> float:
        spec, images = self.spec, self.images
        steps = [transforms.RandomCrop(SIZE, spec.shift, padding_mode="edge")]
        if images.mirrors:
            steps.append(transforms.RandomHorizontalFlip())
        shares = np.array_split(np.arange(len(images.y_train)), spec.clients)
        clients = [Pictures(images.x_train[share], images.y_train[share], *steps) for share in shares]
        network = self.networks[cut] = nn.Sequential(*resnet18(spec.width, CLASSES)).to(self.device)
        for _ in range(spec.rounds):
            states = [self._turn(deepcopy(network).train(), cut, client) for client in clients]
            network.load_state_dict({name: sum(state[name] for state in states) / len(states) for name in states[0]})
            with torch.no_grad():
                hits = [network.eval()(x).argmax(dim=1) == y for x, y in self.batches(self.test, spec.batch_size)]
        return float(torch.cat(hits).float().mean())

    def _turn(self, network: nn.Sequential, cut: int, pictures: Pictures) -> dict[str, Tensor]:
        client, server = network[:cut], network[cut:]
        optimisers = [torch.optim.Adam(half.parameters(), self.spec.learning_rate) for half in (client, server)]
        for images, labels in self.batches(pictures, self.spec.batch_size, shuffle=True):
            network.zero_grad()
            activations = client(images)
            received = activations.detach().requires_grad_()
            cross_entropy(server(received), labels).backward()
            activations.backward(received.grad)
            for optimiser in optimisers:
                optimiser.step()
        return network.state_dict()

    def _invert(self, cut: int) -> float:
        spec, client = self.spec, self.networks[cut][:cut]
        shape = measure_shapes(self.networks[cut])[cut]
        decoder = PublishedDecoder(shape.channels, shape.scale).to(self.device)
        optimiser = torch.optim.Adam(decoder.parameters(), decoder.learning_rate)
        known = Pictures(self.images.x_train[: spec.decoder_images], self.images.y_train[: spec.decoder_images])
        for _ in range(spec.decoder_epochs):
            for images, _ in self.batches(known, spec.decoder_batch_size, shuffle=True):
                with torch.no_grad():
                    activations = client(images)
                optimiser.zero_grad()
                mse_loss(decoder(activations), images).backward()
                optimiser.step()
        with torch.no_grad():
            pairs = [(x, decoder.eval()(client(x))) for x, _ in self.batches(self.test, spec.decoder_batch_size)]
        scores = [torch.cat([metric(*pair) for pair in pairs]).mean() for metric in (psnr, ssim)]
        return float(scores[0])

    def _read_labels(self, cut: int) -> float:
        network, count = self.networks[cut], min(self.spec.gradients, len(self.test))
        pictures, gradients = Pictures(self.images.x_test[:count], self.images.y_test[:count]), []
        for images, labels in self.batches(pictures, self.spec.batch_size):
            received = network[:cut](images).detach().requires_grad_()
            cross_entropy(network[cut:](received), labels, reduction="sum").backward()
            gradients.append(received.grad)
        truth, known = torch.tensor(pictures.labels, device=self.device), round(PROBE_SHARE * count)
        scores = published_probe(Evidence(torch.cat(gradients)), truth[:known], count - known, [known], CLASSES)[known]
        return float((scores.argmax(dim=1) == truth[known:]).float().mean())
