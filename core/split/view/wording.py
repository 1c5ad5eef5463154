"""This module words what both studies say of a network that Leaklab trains, and of one that it only runs."""

from ...results import Row
from ...views.words import counted, scored
from ..parts import NO_GRADIENT, OTHER_IMAGES, PRETRAINED, SIMULATOR, TITLES
from ..schema import details_of
from .scene import PhotoScene
from .scores import attackers, classes

PIXELS = {"rgb": "colours from 0 to 1", "imagenet": "colours standardised as for ImageNet", "grey": "grey from 0 to 1"}
SMALL = "The decoder is small, and trains for minutes. A larger one, with more images, would rebuild them better."
HOLDS_THE_HALF = "Every attacker of images holds the client's half of the network. One who lacks it may do worse."
FOLLOWS = (
    "The attacker without the client's half knows its architecture, and only listens. One who tampers may do better."
)
SIMULATES = (
    " A further attacker lacks that half. It holds its own half, the traffic and other labelled images, and trains a "
    "stand-in for the client's."
)


class TrainedScene(PhotoScene):
    @property
    def network(self) -> str:
        return f"our own {TITLES[self.spec.network]} of width {self.spec.width}"

    def model_note(self) -> str:
        return "This was measured on a small stand-in model of ours."

    def size(self) -> list[str]:
        details = details_of(self.result)
        images = f"{details.train_images:,} training and {details.test_images:,} test images"
        return [self.network, images, counted(self.spec.rounds, "round")]

    def holds(self, score: Row) -> str:
        if score["attack"] == SIMULATOR.name:
            return "only its own half, the traffic and other labelled images"
        images = "only other images" if score.metric.startswith(OTHER_IMAGES.name) else "its training images"
        return f"the client's half and {images}"

    def attacker(self) -> str:
        other = " Another attacker has the same half, and only images that the client never had."
        measured = self.result.select("label_accuracy", attack=NO_GRADIENT.name)
        return (
            "The server gets the client's activations. It also holds the client's half of the network and the client's "
            "own training images, and trains a decoder from activations to pixels."
            f"{other if OTHER_IMAGES.name in attackers(self.result) else ''}"
            f"{SIMULATES if SIMULATOR.name in attackers(self.result) else ''} "
            "A decoder is scored on images that it has not seen, beside the mean image. In a second setting the server "
            "keeps the labels secret, and the client reads them from the gradients. The baseline for that is "
            f"{'the same client without the gradients' if measured else 'a guess'}."
        )

    def limits(self) -> list[str]:
        accuracy = max(self.result.select("accuracy"), key=lambda row: row.value)
        unlearned = (
            f"The network did not learn the task: it is {scored(accuracy)} accurate. So its label leak and a defence's "
            "cost say little; give more images, or raise `rounds`."
        )
        stand_in = (
            f"Images are cut to a square of 32 pixels, and the network is a stand-in: {self.network}, "
            f"trained for {counted(self.spec.rounds, 'round')}. Another network or size may leak more or less."
        )
        holds = FOLLOWS if SIMULATOR.name in attackers(self.result) else HOLDS_THE_HALF
        return [*([unlearned] if accuracy.bounds[0] <= 1 / classes(self.result) else []), stand_in, holds]


class FrozenScene(PhotoScene):
    @property
    def network(self) -> str:
        return TITLES[self.spec.network].replace("Your", "your")

    def model_note(self) -> str:
        return f"This was measured on {self.network}{'' if self.spec.is_own else ', a real public model'}."

    def size(self) -> list[str]:
        tested = details_of(self.result).test_images
        return [f"{self.network} at {self.spec.image_size} pixels", f"{tested:,} test images"]

    def holds(self, score: Row) -> str:
        return f"the client's half and {details_of(self.result).train_images:,} other images"

    def attacker(self) -> str:
        return (
            "The network is only run, and never trained. The server gets the client's activations. It also holds the "
            f"client's half of the network and {details_of(self.result).train_images:,} other images, and trains a "
            "decoder from activations to pixels. The decoder is scored on images that it has not seen, beside the mean "
            "image."
        )

    def limits(self) -> list[str]:
        if network := PRETRAINED.get(self.spec.network):
            return [SMALL, f"The network is `{network.repository}`, by {network.credit}.", HOLDS_THE_HALF]
        given = f"Your network was given squares of {self.spec.image_size} pixels, as {PIXELS[self.spec.pixels]}."
        return [SMALL, given, HOLDS_THE_HALF]
