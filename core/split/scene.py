"""This module holds what the scenes of both photo pages share."""

from abc import abstractmethod

from ..base.parts import Deferred
from ..results import Result
from ..views.html import Html
from ..views.scene import Choices, Control, Scene
from . import photos, pictures, text
from .parts import TITLES
from .photos import Journey
from .spec import spec_of
from .terms import TERMS


class PhotoScene(Scene):
    unit = "images"
    terms = TERMS
    titles = TITLES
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

    def thumbnail(self, at: Choices) -> Html:
        return pictures.strip(self.journey(at))

    def model_note(self) -> str:
        spec = spec_of(self.result)
        if not spec.frozen:
            return "This was measured on a small stand-in model of ours."
        return f"This was measured on {text.network_name(spec)}{'' if spec.is_own else ', a real public model'}."

    def size(self) -> list[str]:
        return text.size(self.result)

    def every_position(self, at: Choices) -> Html:
        slider = self.controls[self.slider]
        name = self.slider.capitalize()
        return pictures.row(
            (f"{name} {shown}", self.journey({**at, self.slider: each})) for each, shown in slider.options.items()
        )
