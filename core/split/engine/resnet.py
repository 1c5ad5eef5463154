"""This module defines the ResNet-18 that is usual for CIFAR-10, in five stages."""

import torch
from torch import Tensor, nn

from ...engine.tensors import image_layout


class Centre(nn.Module):
    """This layer takes pixels in [0, 1] to roughly zero mean and unit deviation."""

    def forward(self, images: Tensor) -> Tensor:
        return (images - 0.5) * 4


class Projection(nn.Conv2d):
    """This class is a 1 x 1 convolution with a stride, computed by dropping the pixels first.

    Given the stride itself, oneDNN writes past a buffer in the backward pass when channels-last input has fewer
    channels than a vector register holds. At width 8 on AVX-512, that kills the process.
    """

    def __init__(self, before: int, after: int, step: int) -> None:
        super().__init__(before, after, 1, bias=False)
        self.step = step

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x[..., :: self.step, :: self.step].contiguous(memory_format=image_layout(x.device)))


class Block(nn.Module):
    def __init__(self, before: int, after: int, stride: int = 1) -> None:
        super().__init__()
        self.body = nn.Sequential(*_convolve(before, after, stride), nn.ReLU(True), *_convolve(after, after))
        self.shortcut = (
            nn.Identity() if stride == 1 else nn.Sequential(Projection(before, after, stride), nn.BatchNorm2d(after))
        )

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu_(self.body(x) + self.shortcut(x))


def _convolve(before: int, after: int, stride: int = 1) -> list[nn.Module]:
    return [nn.Conv2d(before, after, 3, stride, 1, bias=False), nn.BatchNorm2d(after)]


def resnet18(width: int, classes: int) -> list[nn.Module]:
    w = width
    head = [nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(8 * w, classes)]
    return [
        nn.Sequential(Centre(), *_convolve(3, w), nn.ReLU(True)),  # cut 1: w x 32 x 32
        nn.Sequential(Block(w, w), Block(w, w)),  # cut 2: w x 32 x 32
        nn.Sequential(Block(w, 2 * w, 2), Block(2 * w, 2 * w)),  # cut 3: 2w x 16 x 16
        nn.Sequential(Block(2 * w, 4 * w, 2), Block(4 * w, 4 * w)),  # cut 4: 4w x 8 x 8
        nn.Sequential(Block(4 * w, 8 * w, 2), Block(8 * w, 8 * w), *head),
    ]
