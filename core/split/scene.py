"""This module holds what the scenes of both photo pages share."""

from abc import abstractmethod

from ..parts import Deferred
from ..results import Result
from ..views.html import Html
from ..views.scene import Choices, Control, Scene
from . import photos, pictures, text
from .photos import Journey
from .terms import TERMS


class PhotoScene(Scene):
    unit = "images"
    terms = TERMS
    credit = (
        "The photos on show come from scikit-image. They are by NASA, SpaceX, Lav Varshney, Stefan van der Walt, "
        "Rachel Michetti and Mikael Häggström, and are in the public domain or CC0."
    )

    @abstractmethod
    def journey(self, at: Choices) -> Journey:
        """Return the picture on show, on its way there and back."""

    @property
    def can_show_photo(self) -> bool:
        return bool(self.result.weights)

    def with_photo(self, content: bytes) -> Result:
        return Deferred(__package__, "own_photo:with_photo")(self.result, content)  # That module imports the specs.

    def photo_controls(self) -> dict[str, Control]:
        held = photos.sizes_by_photo(self.result)
        sizes = sorted({size for each in held.values() for size in each}, reverse=True)
        return {
            "photo": Control("Photo", {name: photos.title_of(name) for name in held}, place="picture", on_site=True),
            "size": Control("Size of the photo", {size: f"{size} px" for size in sizes}),
        }

    def teaser(self) -> tuple[str, Html]:
        return self.answer(self.usual), pictures.strip(self.journey(self.usual))

    def size(self) -> list[str]:
        return text.size(self.result)

    def every_position(self, at: Choices) -> Html:
        slider = self.controls[self.slider]
        name = self.slider.capitalize()
        return pictures.row(
            (f"{name} {shown}", self.journey({**at, self.slider: each})) for each, shown in slider.options.items()
        )
