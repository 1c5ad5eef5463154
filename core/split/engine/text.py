"""This module computes both studies on a language model: what each cut gives away, and what noise and rounding buy."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from statistics import fmean
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ...base import stats
from ...base.errors import LeaklabError
from ...base.progress import Progress
from ...data.texts import Texts, public_texts
from ...engine.tensors import choose_device, generator
from ...results import Findings, Row
from ...results.checkpoints import Checkpoints
from ...results.schema import OWN_PICTURE
from ...results.shown import TYPED, joined
from ..noise.spec import NoiseSpec
from ..parts import EVERY_NETWORK
from ..spec import SplitSpec
from ..text.schema import COMMONEST, NO_TRAFFIC, PURE_NOISE, TextDetails
from . import sentences, text_server
from .attacker import Attacker, states_of
from .language import LanguageModel, Sentence
from .seeds import pooled
from .token_attack import Link

MOST_CUTS = 6  # A deeper model is cut at this many blocks, evenly spaced.
EXAMPLES, EXAMPLE_WORDS = 5, range(9, 15)  # On show are Banking77's first test messages that have this many words.
CONTROL_SIGMA, CONTROL_SENTENCES = 64, 50
MOST_INTENTS = 1000  # The server's classifier is scored on a fifth of the texts, or on this many.
Places = dict[Link, dict[str, Any]]  # Each link has its coordinates.


def cut_links(_spec: SplitSpec, blocks: int) -> Places:
    return {Link(cut): {"cut": cut} for cut in np.linspace(1, blocks - 1, MOST_CUTS).round().astype(int).tolist()}


def noise_links(spec: NoiseSpec, blocks: int) -> Places:
    if spec.cut >= blocks:
        raise LeaklabError(f"The setting 'cut' cannot be {spec.cut}, since the model has {blocks - 1} cuts.")
    noise = {Link(spec.cut, each): {"defence": "noise", "strength": each, "sigma": each} for each in spec.slider_sigmas}
    rounding = {Link(spec.cut, bits=each): {"defence": "quantisation", "strength": each} for each in spec.bits}
    return {link: {"cut": spec.cut} | at for link, at in (noise | rounding).items()}


def _position(at: dict[str, Any]) -> str:
    """Name a link's position on the slider."""
    return f"{at.get('sigma', at['cut']):g}"


class Server:
    """This class is the other end of the links: it receives sentences, and reads them."""

    def __init__(self, spec: SplitSpec, model: LanguageModel, links: Places, seed: int) -> None:
        self.spec, self.model, self.links, self.seed = spec, model, links, seed

    @cached_property
    def attacker(self) -> Attacker:
        return Attacker(self.model, sorted({link.cut for link in self.links}), self.spec.attacker_tokens, self.seed)

    def receive(self, link: Link, sent: Sequence[Sentence]) -> list[Tensor]:
        (states,) = states_of(self.model, [each.tokens for each in sent], [link.cut])
        return self.noisy(link, [link.rounded(each) for each in states])

    def noisy(self, link: Link, signal: Sequence[Tensor]) -> list[Tensor]:
        random, deviation = generator(self.seed, "noise", link.sigma), self.attacker.deviation(link)
        return [each + deviation * torch.randn(each.shape, generator=random).to(each.device) for each in signal]

    def show(self, link: Link, shown: dict[str, Sentence]) -> Findings:
        traffic, found = self.receive(link, list(shown.values())), Findings()
        read, at = self.attacker.attack(link).read(traffic), _position(self.links[link])
        for (name, sentence), sent, tokens in zip(shown.items(), traffic, read, strict=True):
            found = joined(found, sentences.show(self.model, name, sentence, at, sent, tokens))
        return found


class Trial(Server):
    """This class measures one seed. The texts to attack come first, and those that a classifier learns from last."""

    def __init__(self, spec: SplitSpec, model: LanguageModel, links: Places, seed: int, texts: Texts) -> None:
        super().__init__(spec, model, links, seed)
        self.texts, self.tests = texts, sentences.plant(model, texts.texts[: spec.sentences], seed)
        self.tokens = [each.sentence.tokens for each in self.tests]

    def baselines(self) -> Findings:
        """Score two guesses that see no traffic, and the attack itself on traffic that holds no signal."""
        longest, link = max(map(len, self.tokens)), Link(next(iter(self.links)).cut, CONTROL_SIGMA)
        guesses = {NO_TRAFFIC: self.attacker.prior.guess(longest), COMMONEST: self.attacker.commonest(longest)}
        found = {label: [guess[: len(each)] for each in self.tokens] for label, guess in guesses.items()}
        mean = self.attacker.usual_states(link.cut).mean(dim=0)
        empty = [mean.expand(len(each), -1) for each in self.tokens[:CONTROL_SENTENCES]]
        found[PURE_NOISE] = self.attacker.attack(link).read(self.noisy(link, empty))
        scored = ((label, sentences.score(self.tests[: len(read)], read)) for label, read in found.items())
        return Findings([row.placed(attack=label.name) for label, rows in scored for row in rows])

    def measure(self, link: Link) -> Findings:
        traffic = self.receive(link, [each.sentence for each in self.tests])
        read = self.attacker.attack(link).read(traffic)
        size = fmean(len(each) * (each.shape[1] * (link.bits or 32) / 8 + 4 * bool(link.bits)) for each in traffic)
        rows = [row.placed(attack="inversion") for row in sentences.score(self.tests, read)]
        rows.append(stats.exact("bytes", size, len(traffic)))
        if isinstance(self.spec, NoiseSpec):
            rows += [*self._agreements(link, traffic, read), *self._intents(link, self.spec.server_sentences)]
        shown = Findings() if link.bits else self.show(link, self._on_show)
        return replace(shown, rows=[row.placed(**self.links[link]) for row in rows])

    @cached_property
    def _on_show(self) -> dict[str, Sentence]:
        fitting = [text for text in public_texts("test").texts if len(text.split()) in EXAMPLE_WORDS][:EXAMPLES]
        own = {f"{OWN_PICTURE}{place + 1}": each.sentence for place, each in enumerate(self.tests[: self.texts.shown])}
        examples = sentences.plant(self.model, fitting, self.seed)
        return own | {str(place + 1): each.sentence for place, each in enumerate(examples)}

    @cached_property
    def _usual_answers(self) -> list[np.ndarray]:
        return text_server.next_words(self.model, self.tokens)

    def _agreements(self, link: Link, traffic: list[Tensor], read: list[list[int]]) -> list[Row]:
        """A server that adapts takes the better of two ways: it filters the noise, or answers what the attack read."""
        usual, states = self._usual_answers, self.attacker.usual_states(link.cut)
        plain = filtered = answered = usual
        if link.sigma or link.bits:
            denoise = text_server.Denoiser.fit(states, link.rounded(states), self.attacker.deviation(link))
            plain = text_server.next_words(self.model, self.tokens, link.cut, traffic)
            filtered = text_server.next_words(self.model, self.tokens, link.cut, list(map(denoise, traffic)))
        if read != self.tokens:
            answered = text_server.next_words(self.model, read)
        ways = (text_server.agreement("adapted_agreement", each, usual) for each in (plain, filtered, answered))
        rows = {"agreement": plain, "denoised_agreement": filtered}
        return [*(text_server.agreement(*each, usual) for each in rows.items()), max(ways, key=lambda row: row.value)]

    def _intents(self, link: Link, most: int) -> list[Row]:
        if self.texts.labels is None:
            return []
        labelled = np.flatnonzero(self.texts.labels >= 0)
        tests = min(MOST_INTENTS, len(labelled) // 5, most // 4)
        chosen = self.texts[np.concatenate([labelled[:tests], labelled[tests:][-most:]])]
        if not self._states:
            tokens = [each.tokens[: self.model.longest] for each in self.model.read(chosen.texts)]
            (self._states,) = states_of(self.model, tokens, [link.cut])
        means = torch.stack([link.rounded(each).mean(dim=0) for each in self._states])
        (noise,) = self.noisy(link, [torch.zeros_like(means)])  # The mean of n draws has 1 / n of their variance.
        traffic = means + noise * means.new_tensor([len(each) ** -0.5 for each in self._states])[:, None]
        assert chosen.labels is not None
        return [text_server.intent_accuracy(traffic.cpu().numpy(), chosen.labels, tests)]

    _states: Sequence[Tensor] = ()  # These are of the labelled texts, which all links of one cut share.


def _model(spec: SplitSpec, device: torch.device) -> LanguageModel:
    model: LanguageModel = EVERY_NETWORK[spec.network].function(spec.source)
    return model.to(device)


@torch.no_grad()
def _compute(
    links_of: Callable[[Any, int], Places],
    spec: SplitSpec,
    texts: Texts,
    device: torch.device,
    checkpoints: Checkpoints,
    progress: Progress,
) -> Findings:
    model = _model(spec, device)
    links = links_of(spec, len(model.blocks))

    def one_seed(seed: int, part: Progress) -> Findings:
        trial, (guessing, reading) = Trial(spec, model, links, seed, texts), part.split(1, len(links))
        guessing.named("Learning from public sentences")
        found = checkpoints.keep(f"{seed}-baselines", trial.baselines)
        for number, (link, _) in enumerate(reading.named("Reading the sentences back").each(list(links))):
            found = joined(found, checkpoints.keep(f"{seed}-link{number}", trial.measure, link))
        return found

    found, width = pooled(one_seed, spec, progress), model.send(model.padded([[]]), [1])[0].shape[-1]
    sizes = {"blocks": len(model.blocks), "width": width, "sentences": min(spec.sentences, len(texts))}
    return replace(found, details=TextDetails.model_validate(found.details | sizes).model_dump(mode="json"))


@torch.no_grad()
def _open(links_of: Callable[[Any, int], Places], spec: SplitSpec, _weights: object) -> Callable[[str, str], Findings]:
    """Return the function that sends a visitor's sentence, at one position of the slider, and reads it back."""
    model = _model(spec, choose_device("cpu"))
    server = Server(spec, model, links_of(spec, len(model.blocks)), spec.seed)
    on_slider = {_position(at): link for link, at in server.links.items() if not link.bits}
    for link in on_slider.values():
        server.attacker.attack(link)

    @torch.no_grad()
    def answer(text: str, position: str) -> Findings:
        (sentence,) = model.read([text])
        if not 0 < len(sentence.tokens) <= model.longest:
            raise LeaklabError(
                f"That sentence has {len(sentence.tokens):,} tokens, and the limit is {model.longest}; shorten it."
            )
        return server.show(on_slider[position], {TYPED: sentence})

    return answer


compute_cut, compute_noise = (partial(_compute, each) for each in (cut_links, noise_links))
open_cut, open_noise = (partial(_open, each) for each in (cut_links, noise_links))
