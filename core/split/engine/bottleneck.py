"""This module defines the layers of a bottleneck, with which a client sends only a few channels.

The idea is ResSFL's (Li and others, 2022). We leave out its training against a decoder, which cost more accuracy than
it hid in our trials, and clip what is sent so that it cannot outgrow the noise.
"""

from torch import nn

from .network import Shape

NOISE = 0.5  # This is its deviation, on numbers that are clipped to a root mean square of 1.


def narrowed(shape: Shape, strength: float) -> Shape:
    """Return the shape that holds about `strength` times fewer numbers: half the side, and at least one channel."""
    side = -(-shape.height // 2)
    return Shape(max(round(shape.channels * (shape.height / side) ** 2 / strength), 1), side, side)


def squeeze(shape: Shape, strength: float) -> nn.Sequential:
    channels = narrowed(shape, strength).channels
    return nn.Sequential(nn.Conv2d(shape.channels, channels, 3, 2, 1, bias=False), nn.BatchNorm2d(channels))


def layers(shape: Shape, strength: float) -> tuple[nn.Module, nn.Module]:
    """Return the client's last layers, and the server's first ones, which give the activations their shape back."""
    widen = nn.Conv2d(narrowed(shape, strength).channels, shape.channels, 3, padding=1, bias=False)
    expand = nn.Sequential(nn.Upsample(shape.height), widen, nn.BatchNorm2d(shape.channels), nn.ReLU(True))
    return squeeze(shape, strength), expand
