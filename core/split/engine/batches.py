"""Images are held on the device, partitioned among clients, and augmented a whole batch at a time."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from ...base.errors import LeaklabError
from ...data.images import CLASSES, ImageSet
from ...engine.tensors import derive_seed, image_layout

SMALLEST_CLIENT = 2  # batch normalisation and the label defences need two images


@dataclass(frozen=True)
class DeviceImages:
    x_train: Tensor  # (images, 32, 32, 3), uint8
    y_train: Tensor
    x_test: Tensor
    y_test: Tensor
    in_group: Tensor  # (classes,), bool
    x_spare: Tensor  # These images are in neither of the two sets.
    y_spare: Tensor
    mirrors: bool
    shown: int = 0

    @classmethod
    def of(cls, images: ImageSet, device: torch.device, spare: tuple[np.ndarray, np.ndarray] | None = None) -> Self:
        arrays = *images.arrays(), *(spare or (images.x_test[:0], images.y_test[:0]))
        x_train, y_train, x_test, y_test, x_spare, y_spare = (torch.tensor(array, device=device) for array in arrays)
        in_group = torch.tensor([label in images.group for label in range(images.classes)], device=device)
        return cls(x_train, y_train, x_test, y_test, in_group, x_spare, y_spare, images.mirrors, images.shown)

    def other_images(self) -> tuple[Tensor, Tensor, Tensor]:
        """Return images that the client never had, with their labels, and the images to score their attacker on.

        If the dataset has few to spare, the attacker also takes half of the test images, and is scored on the rest.
        """
        half = len(self.x_test) // 2
        taken = 0 if len(self.x_spare) >= half else half
        images, labels = torch.cat([self.x_spare, self.x_test[:taken]]), torch.cat([self.y_spare, self.y_test[:taken]])
        return images, labels, self.x_test[taken:]

    @property
    def classes(self) -> int:
        return len(self.in_group)

    @property
    def device(self) -> torch.device:
        return self.x_train.device


def pixels(images: Tensor) -> Tensor:
    """Turn bytes (n, height, width, 3) into floats in [0, 1] (n, 3, height, width), in the device's layout."""
    return (images.permute(0, 3, 1, 2) / 255).contiguous(memory_format=image_layout(images.device))


def inference_batch(device: torch.device) -> int:
    """On a CPU small batches are the faster ones, because they stay in the cache."""
    return 50 if device.type == "cpu" else 1000


def augment(images: Tensor, shift: int, mirrors: bool, random: torch.Generator) -> Tensor:
    """Shift each image, repeating its edge, and mirror half of them: one gather for the whole batch."""
    count, side, device = len(images), images.shape[1], images.device
    offsets = torch.randint(-shift, shift + 1, (2, count, 1), generator=random, device=device)
    rows, columns = (torch.arange(side, device=device) + offsets).clamp(0, side - 1)
    if mirrors:
        columns = torch.where(torch.rand(count, 1, generator=random, device=device) < 0.5, columns.flip(1), columns)
    return images[torch.arange(count, device=device)[:, None, None], rows[:, :, None], columns[:, None, :]]


def shuffled_batches(indices: Tensor, batch_size: int, random: torch.Generator) -> tuple[Tensor, ...]:
    """Cut one pass into batches of near-equal size, so that no last batch is a stray image or two."""
    order = torch.randperm(len(indices), generator=random, device=indices.device)
    return indices[order].tensor_split(-(-len(indices) // batch_size))


def partition(labels: Tensor, clients: int, skew: float, seed: int, classes: int = CLASSES) -> list[Tensor]:
    """Return each client's image indices: equal random shares, or every class cut by a Dirichlet(1 / skew) draw."""
    random = np.random.default_rng(derive_seed(seed, "clients"))
    order = random.permutation(len(labels))
    if skew == 0:
        shares = np.array_split(order, clients)
    else:
        chances = random.dirichlet(np.full(clients, 1 / skew), classes).cumsum(axis=1)[labels.cpu().numpy()[order]]
        owners = (random.random((len(order), 1)) > chances[:, :-1]).sum(axis=1)
        shares = [order[owners == client] for client in range(clients)]
    if min(map(len, shares)) < SMALLEST_CLIENT:
        raise LeaklabError("A client would hold fewer than two images; lower 'skew' or 'clients'.")
    return [torch.tensor(share, device=labels.device) for share in shares]
