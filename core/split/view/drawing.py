"""This module draws what both photo pages show: the network with its cut, and a photo's way there and back."""

from collections.abc import Iterable, Sequence

from ...data.photos import MOST_MEGABYTES
from ...results import Result
from ...views.html import Html, picture, tag
from ...views.words import counted
from ..parts import PRETRAINED
from ..schema import OWN_PHOTO, details_of
from ..spec import spec_of
from .journeys import Journey, sizes_by_photo, title_of

NAMED = 8  # With more stages, each has room for its number alone.


def network(result: Result, cut: int, at_the_cut: str) -> Html:
    """Draw one block for each stage, as tall as its output is wide, on the side of the party that runs it."""
    sides = [side for _, side, _ in details_of(result).shapes]
    return stages([*(0.35 + 0.65 * side / max(sides) for side in sides), 0.35], cut, at_the_cut, "stage")


def stages(heights: Sequence[float], cut: int, at_the_cut: str, noun: str) -> Html:
    names = (f"{noun} {stage}" if len(heights) <= NAMED else str(stage) for stage in range(1, len(heights) + 1))
    marks = (tag("i", "", name, style=f"height:{height:.0%}") for name, height in zip(names, heights, strict=True))
    blocks = (tag("span", "ll-on-device" if stage <= cut else "", mark) for stage, mark in enumerate(marks, 1))
    return tag(
        "div",
        "ll-network",
        tag("div", "ll-device", "Your device"),
        tag("div", "ll-server", "The server"),
        tag("div", "ll-stages", *blocks),
        tag("div", "ll-cut", tag("span", "", at_the_cut)),
        style=f"--cut:{cut / len(heights):.3f}",
        role="group",
        aria_label=f"A network in {len(heights)} {noun}s. Your device runs {cut}, and the server runs the rest.",
    )


def strip(journey: Journey, sent: str = "The numbers that cross the cut", by: str = "", learns: bool = False) -> Html:
    """Draw the picture as it is, as it is sent and as it is rebuilt. With `learns`, the stages lie hidden on it."""

    def step(classes: str, image: Html, title: str, note: str) -> Html:
        return tag("figure", classes, tag("figcaption", "", tag("b", "", title), tag("small", "", note)), image)

    activations = tag("div", "ll-picture ll-lacking", "This older result holds no picture of them.")
    if journey.sent:
        activations = picture(journey.sent, f"{journey.title}: the numbers that are sent, drawn as grey tiles")
    original = picture(journey.original, f"{journey.title}, original")
    rebuilt = picture(journey.rebuilt, f"{journey.title}, as rebuilt")
    for seen, image in journey.stages.items() if learns else ():
        stage = picture(image, f"{journey.title}. {_after(seen)}") + tag("span", "", _after(seen))
        rebuilt += tag("div", "ll-learning", stage, hidden="hidden")
    steps = (
        step("ll-private", original, "Private", "The photo is never sent"),
        step("ll-sent", activations, "Sent", sent),
        step("ll-rebuilt", rebuilt, "Rebuilt", by or "From those alone"),
    )
    return tag("div", "ll-journey", *steps)


def _after(seen: int) -> str:
    return f"After {counted(seen, 'example')}" if seen else "Before any example"


def learning(journey: Journey) -> Html:
    """Draw every stage of the attack's learning side by side."""
    stages = {_after(seen): image for seen, image in journey.stages.items()} | {"At the end": journey.rebuilt}
    images = ((picture(image, f"{journey.title}. {words}"), words) for words, image in stages.items())
    return tag(
        "div", "ll-gallery", *(tag("figure", "", image, tag("figcaption", "", words)) for image, words in images)
    )


def chooser(result: Result, takes_photo: bool, learns: bool) -> Html:
    """Draw a button for each picture, the field that takes a visitor's own, and the button that plays the stages."""
    sizes = sizes_by_photo(result)
    small = (picture(result.images[f"original/{name}-{held[-1]}"], title_of(name)) for name, held in sizes.items())
    buttons = [tag("button", "", each, data_key="photo", data_option=str(index)) for index, each in enumerate(small)]
    if takes_photo:
        field = tag("input", "", type="file", id="ll-file", accept="image/*", data_limit=str(MOST_MEGABYTES * 10**6))
        about = "It stays on this machine, and is not kept."
        if network := PRETRAINED.get(spec_of(result).network):
            about += f" The first photo downloads the network's weights ({network.megabytes} MB)."
        buttons.append(tag("label", "ll-upload", "Your photo", field, title=about))
    if OWN_PHOTO in sizes:
        buttons.append(tag("button", "ll-upload", "Remove", data_file="remove", aria_label="Remove your photo"))
    if learns:
        about = "Play the stages of the attacker's training on this photo"
        buttons.append(tag("button", "ll-learn", "Watch it learn", data_reveal="ll-learning", title=about))
    return tag("div", "ll-photos", *buttons, role="group", aria_label="Photo")


def row(journeys: Iterable[tuple[str, Journey]]) -> Html:
    """Draw one picture, and beside it each of its reconstructions with a caption and its own score."""
    (first, *_) = captioned = list(journeys)
    figures = [tag("figure", "", picture(first[1].original, first[1].title), tag("figcaption", "", "Original"))]
    for caption, each in captioned:
        words = f"{caption}: {each.likeness.psnr:.1f}\u00a0dB"
        figures.append(tag("figure", "", picture(each.rebuilt, f"{each.title}. {words}"), tag("figcaption", "", words)))
    return tag("div", "ll-gallery", *figures)
