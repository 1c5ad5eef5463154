"""This module words what both split-learning studies say about a result."""

from typing import Any

from ..data.images import CLASSES, SIZE
from ..parts import Label
from ..results import Result, Row
from ..views.words import counted, scored, value
from .parts import DECODERS, NETWORKS, NO_GRADIENT, OTHER_IMAGES
from .photos import Journey, Likeness
from .spec import SplitSpec, spec_of

PUBLISHED = "Published, at width 64"


def describe(spec: SplitSpec, bundled: bool) -> list[str]:
    return [f"{spec.preset} run", f"width {spec.width}"]


def classes(result: Result) -> int:
    return result.provenance.origin.classes if result.provenance.origin else CLASSES


def shapes(result: Result) -> list[tuple[int, int, int]]:
    """Return the activations' shape at each cut. Release 0.1.0 stored none, and always ran its ResNet-18."""
    released = [(spec_of(result).width * scale, SIZE // scale, SIZE // scale) for scale in (1, 1, 2, 4)]
    return result.details.get("shapes", released)


def attackers(result: Result) -> dict[str, Label]:
    """Return the attackers of images, starting with the one whose pictures are shown first."""
    spec = spec_of(result)
    names = sorted(spec.chosen_decoders, key=lambda name: name != spec.best_decoder)
    labels: list[Label] = [DECODERS[name] for name in names]
    if result.select(f"{OTHER_IMAGES.name}_psnr"):
        labels.append(OTHER_IMAGES)
    return {label.name: label for label in labels}


def image_rows(result: Result, attacker: str, metric: str = "psnr", **where: Any) -> list[Row]:
    if attacker == OTHER_IMAGES.name:
        return result.select(f"{attacker}_{metric}", **where)
    return result.select(metric, attack="inversion", attacker=attacker, **where)


def labelled_counts(result: Result, stage: str = "finished") -> list[int]:
    return result.positions("labelled", "label_accuracy", stage=stage)


def mean_image(result: Result, metric: str = "psnr") -> Row:
    return result.select(metric, attack="mean_image")[0]


def label_guess(result: Result, stage: str = "finished") -> Row:
    return next(row for row in result.select("label_accuracy", attack="guess", stage=stage) if not row["defence"])


def label_baseline(result: Result, labelled: int, stage: str = "finished", **where: Any) -> Row:
    """Return the better way to read labels without gradients. A result of revision 1 has only the guess."""
    found = result.select("label_accuracy", attack=NO_GRADIENT.name, labelled=labelled, stage=stage, **where)
    return max([label_guess(result, stage), *found], key=lambda row: row.value)


def rebuilds(likeness: Likeness, what: str) -> str:
    """Say how the picture on show came back, in words that follow a clause about the server."""
    if not likeness.word:
        return f"and our attack **failed to rebuild {what}**"
    if likeness.word == "roughly":
        return f"and rebuilds {what} **only roughly**"
    return f"and still rebuilds {what} **{likeness.word}**"


def holds(score: Row) -> str:
    """Say what the attacker behind that score holds."""
    images = "only other images" if score.metric.startswith(OTHER_IMAGES.name) else "its training images"
    return f"the client's half and {images}"


def image_line(result: Result, journey: Journey, score: Row) -> str:
    """Score the picture on show, and then the test images."""
    line = (
        f"This photo: PSNR {journey.likeness.psnr:.1f}\u00a0dB. On {score.n:,} test images of {SIZE} px: "
        f"{scored(score)}, against {value(mean_image(result))} for the mean image. The server holds {holds(score)}"
    )
    place: dict[str, Any] = {name: at for name, at in score.at.items() if name not in ("attack", "attacker")}
    if score["attacker"] == spec_of(result).best_decoder and score.metric == "psnr":
        for other in image_rows(result, OTHER_IMAGES.name, **place):
            return f"{line}; with only other images it gets {value(other)}."
    return f"{line}."


def attacker_note(result: Result) -> str:
    other = ""
    if OTHER_IMAGES.name in attackers(result):
        other = " Another attacker has the same half, and only images that the client never had."
    baseline = "the same client without the gradients" if result.provenance.revision > 1 else "a guess"
    return (
        "The server gets the client's activations. It also holds the client's half of the network and the client's own "
        f"training images, and trains a decoder from activations to pixels.{other} "
        "A decoder is scored on images that it has not seen, beside the mean image. In a second setting the server "
        f"keeps the labels secret, and the client reads them from the gradients. The baseline for that is {baseline}."
    )


def network_name(spec: SplitSpec) -> str:
    return f"{NETWORKS[spec.network].title} of width {spec.width}"


def size(result: Result) -> list[str]:
    spec, details = spec_of(result), result.details
    images = f"{details['train_images']:,} training and {details['test_images']:,} test images"
    return [network_name(spec), images, counted(spec.rounds, "round")]


def limits(result: Result) -> list[str]:
    spec, accuracy, said = spec_of(result), max(result.select("accuracy"), key=lambda row: row.value), []
    if accuracy.bounds[0] <= 1 / classes(result):
        said.append(
            f"The network did not learn the task: it is {scored(accuracy)} accurate. So its label leak and a defence's "
            "cost say little; give more images, or raise `rounds`."
        )
    return [
        *said,
        f"Images are cut to a square of 32 pixels, and the network is a {network_name(spec)}, "
        f"trained for {counted(spec.rounds, 'round')}. Another network or size may leak more or less.",
        "Every attacker of images holds the client's half of the network. One who lacks it may do worse.",
    ]
