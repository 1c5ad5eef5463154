"""A result in plain words, for a reader who has not seen the dashboard: the finding, the attacker and the limits."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..data.models import MODELS
from ..specs import CUTS, CliffSpec, CutSpec, NoiseSpec, Result, SplitSpec, UnlearnSpec
from . import cliff, cut, noise, unlearn
from .provenance import classes
from .words import counted, listed, literal, model_name, scored

LOWER_BOUND = (
    "An attack's score is a lower bound on the leak. One that found nothing does not show that the data is safe."
)
INTERVALS = "Brackets hold 95% intervals. Each stands alone, so among many a few will miss by chance."


@dataclass(frozen=True)
class Brief:
    """Sentences in Markdown, whose only markup is bold type and code."""

    finding: list[str]
    attacker: str
    limits: list[str]


def brief(result: Result) -> Brief:
    own = {"cliff": _cliff, "cut": _cut, "noise": _noise, "unlearn": _unlearn}[result.study](result)
    return Brief(own.finding, own.attacker, [LOWER_BOUND, *own.limits, INTERVALS])


def notes(result: Result) -> list[str]:
    """What was chosen, sampled or left out on the way from a user's file to the result."""
    origin, spec = result.provenance.origin, result.spec
    if origin is None:
        return []
    unit, lacking = "images" if isinstance(spec, SplitSpec) else "rows", origin.rows - origin.usable
    columns = cliff.attributes(result) if isinstance(spec, CliffSpec) else getattr(spec, "columns", ())
    said = {
        f"No secret column was named, so Leaklab chose {_names(columns)}.": origin.chosen,
        f"The study needs {origin.used:,} {unit}, which were sampled at random from {origin.usable:,}.": (
            origin.used < origin.usable
        ),
        f"Left out for lacking the target or a secret number: {counted(lacking, 'row')}.": lacking,
        f"Ignored: {_names(origin.ignored)}.": origin.ignored,
        "A file of embeddings answers no queries, so these were left out: the paper's Cascade and Joint Probing, and "
        "the made-up rows that our attack learns from. With the encoder in hand an attacker may do better.": (
            getattr(spec, "model", "") == "own-embeddings"
        ),
    }
    return [sentence for sentence, holds in said.items() if holds]


def _names(columns: Sequence[str]) -> str:
    return listed([literal(name) for name in columns])


def _cliff(result: Result) -> Brief:
    spec, best, last = cliff.spec_of(result), cliff.attackers(result)[-1], cliff.known_counts(result)[-1]
    scores = [cliff.answer(result, k, best, metric) for k in sorted({0, last}) for metric in cliff.measures(result)]
    queries = "cannot run the encoder" if spec.model == "own-embeddings" else "can have any row embedded"
    knows = f"up to {counted(last, 'attribute')} ({_names(result.details['known'])})" if last else "nothing else"
    attacker = (
        f"Someone who receives a person's embedding, and knows {knows} about them. They hold "
        f"{cliff.reference(result)} of other people, with their embeddings, and {queries}. They never see the model's "
        "weights or the person's row. The baseline is the same attacker without the embedding."
    )
    limits = [f"It rests on {cliff.score(result, attacker=best).n:,} people attacked, each row counted as one person."]
    if spec.model in MODELS and not MODELS[spec.model].official:
        limits.append(
            f"The embeddings are those of {model_name(spec.model)}, a checkpoint of Leaklab's own. Another encoder may "
            "leak more or less: audit its embeddings to find out."
        )
    if result.details["ignored"]:
        limits.append(cliff.unseen(result))
    return Brief([cliff.leaks(result), *scores], attacker, limits)


def _image_limits(result: Result) -> list[str]:
    assert isinstance(result.spec, SplitSpec)
    accuracy = max(result.select("accuracy"), key=lambda row: row.value)
    unlearned = (
        f"The network did not learn the task: it is {scored(accuracy)} accurate. So its label leak and a defence's "
        "cost say little; give more images, or raise `rounds`."
    )
    return [
        *[unlearned] * (accuracy.bounds[0] <= 1 / classes(result)),
        f"Images are cut to a square of 32 pixels, and the network is a ResNet-18 of width {result.spec.width}, "
        f"trained for {counted(result.spec.rounds, 'round')}. Another network or size may leak more or less.",
        "The attacker learns from images like yours. One who has none will do worse.",
    ]


SERVER = (
    "The server, which gets the client's activations. It trains a decoder from activations to pixels, and is scored "
    "on images that it has not seen, beside the mean image. In a second setting the server keeps the labels, and the "
    "client reads them from the gradients, beside guessing the commonest."
)


def _cut(result: Result) -> Brief:
    assert isinstance(result.spec, CutSpec)
    best, labelled = result.spec.best_attacker, cut.labelled_counts(result)[0]
    finding = [cut.image_answer(result, CUTS[0], best), cut.answer(result, CUTS[-1], best, labelled)]
    return Brief(finding, SERVER, _image_limits(result))


def _noise(result: Result) -> Brief:
    assert isinstance(result.spec, NoiseSpec)
    finding = [noise.answer(result, sigma) for sigma in sorted({0, noise.usual_sigma(result)})]
    attacker = f"{SERVER} Both know the defence, and train afresh against it."
    return Brief(finding, attacker, [*_image_limits(result), "Noise without clipping carries no formal guarantee."])


def _unlearn(result: Result) -> Brief:
    assert isinstance(result.spec, UnlearnSpec)
    view = unlearn.View(result, unlearn.usual_position(result))
    attacker = (
        "Someone who can query the model after the request, and wants to tell who was in its training data. "
        f"{unlearn.attack_note(view)}"
        if unlearn.attack_note(view)
        else "This run has no membership attack. Each response is judged by its gap to a model retrained from nothing."
    )
    limits = [
        f"The rows are dealt at random to {counted(result.spec.clients, 'simulated client')}, and the model predicts "
        "yes or no. Your own model may forget otherwise.",
        "No method here earns a certificate. Only retraining, or refitting every shard touched, truly forgets.",
    ]
    return Brief([unlearn.answer(view)], attacker, limits)
