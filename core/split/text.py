"""This module words what both split-learning studies say about a result."""

from typing import Any

from ..base.parts import Label
from ..data.images import CLASSES, SIZE
from ..results import Result, Row
from ..views.words import counted, headline, scored, value
from .parts import CONTROL, DECODERS, NETWORKS, NO_GRADIENT, OTHER_IMAGES, PRETRAINED, TITLES
from .photos import Journey, Likeness
from .spec import SplitSpec, spec_of

PAPERS_WIDTH = 64
PUBLISHED = f"Published, at width {PAPERS_WIDTH}"


def describe(spec: SplitSpec, bundled: bool) -> list[str]:
    if spec.frozen:
        return [TITLES[spec.network], f"{spec.preset} run"]
    if "sflv1_reset" in getattr(spec, "methods", ()):
        return ["our small network", "the authors' optimiser"]
    return ["our small network" if spec.width < PAPERS_WIDTH else "the paper's network", f"{spec.preset} run"]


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
    return f"and still rebuilds {what} **{likeness.word}**"


def holds(result: Result, score: Row) -> str:
    """Say what the attacker behind that score holds."""
    if spec_of(result).frozen:
        return f"the client's half and {result.details['train_images']:,} other images"
    images = "only other images" if score.metric.startswith(OTHER_IMAGES.name) else "its training images"
    return f"the client's half and {images}"


def image_finding(result: Result, score: Row) -> str:
    """Say what the attacker makes of the test images.

    Only a control that finds a planted leak allows "found nothing".
    """
    baseline, place = mean_image(result), {name: score[name] for name in ("cut", "sigma") if score[name] is not None}
    scores = f"{headline(score)}, against {value(baseline)} for the mean image"
    if score.exceeds(baseline):
        return f"holds {holds(result, score)} rebuilds test images at {scores}."
    control = result.find("psnr", attack=CONTROL.name, **place)
    planted = f" With the image planted in what is sent, the same attack gets {value(control)}." if control else ""
    verdict = "found nothing" if control and control.exceeds(baseline) else "cannot tell"
    return f"holds {holds(result, score)} **{verdict}**: it scores {scores}.{planted}"


def image_line(result: Result, journey: Journey, score: Row) -> str:
    """Score the picture on show, and then the test images."""
    line = (
        f"This photo: PSNR {journey.likeness.psnr:.1f}\u00a0dB. On {score.n:,} test images of "
        f"{spec_of(result).image_size} px: {scored(score)}, against {value(mean_image(result))} for the mean image. "
        f"The server holds {holds(result, score)}"
    )
    place: dict[str, Any] = {name: at for name, at in score.at.items() if name not in ("attack", "attacker")}
    if score["attacker"] == spec_of(result).best_decoder and score.metric == "psnr":
        for other in image_rows(result, OTHER_IMAGES.name, **place):
            return f"{line}; with only other images it gets {value(other)}."
    return f"{line}."


def attacker_note(result: Result) -> str:
    if spec_of(result).frozen:
        return (
            "The network is only run, and never trained. The server gets the client's activations. It also holds the "
            f"client's half of the network and {result.details['train_images']:,} other images, and trains a decoder "
            "from activations to pixels. The decoder is scored on images that it has not seen, beside the mean image."
        )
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
    if spec.frozen:
        return TITLES[spec.network].replace("Your", "your")
    return f"our own {NETWORKS[spec.network].title} of width {spec.width}"


def size(result: Result) -> list[str]:
    spec, details = spec_of(result), result.details
    if spec.frozen:
        return [f"{network_name(spec)} at {spec.image_size} pixels", f"{details['test_images']:,} test images"]
    images = f"{details['train_images']:,} training and {details['test_images']:,} test images"
    return [network_name(spec), images, counted(spec.rounds, "round")]


def limits(result: Result) -> list[str]:
    said = _frozen_limits(spec_of(result)) if spec_of(result).frozen else _trained_limits(result)
    return [*said, "Every attacker of images holds the client's half of the network. One who lacks it may do worse."]


def _frozen_limits(spec: SplitSpec) -> list[str]:
    small = "The decoder is small, and trains for minutes. A larger one, with more images, would rebuild them better."
    if network := PRETRAINED.get(spec.network):
        return [small, f"The network is `{network.repository}`, by {network.credit}."]
    given = {
        "rgb": "colours from 0 to 1",
        "imagenet": "colours standardised as for ImageNet",
        "grey": "grey from 0 to 1",
    }
    return [small, f"Your network was given squares of {spec.image_size} pixels, as {given[spec.pixels]}."]


def _trained_limits(result: Result) -> list[str]:
    spec, accuracy, said = spec_of(result), max(result.select("accuracy"), key=lambda row: row.value), []
    if accuracy.bounds[0] <= 1 / classes(result):
        said.append(
            f"The network did not learn the task: it is {scored(accuracy)} accurate. So its label leak and a defence's "
            "cost say little; give more images, or raise `rounds`."
        )
    return [
        *said,
        f"Images are cut to a square of 32 pixels, and the network is a stand-in: {network_name(spec)}, "
        f"trained for {counted(spec.rounds, 'round')}. Another network or size may leak more or less.",
    ]
