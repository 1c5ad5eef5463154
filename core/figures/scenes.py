"""What each study shows first: its controls, and for any choice of them a sentence, a picture and a chart.

The page, the presenter's view, the player, the lessons and the overview all draw from this.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..answers import cliff, cut, frontier, noise, unlearn
from ..answers.words import NAMES, literal, percent
from ..specs import CUTS, Result
from . import cliff as cliff_charts
from . import cut as cut_charts
from . import diagrams, photos, record, unlearn_tables
from . import noise as noise_charts
from . import unlearn as unlearn_charts
from .chart import Chart
from .html import Html

Choices = Mapping[str, Any]  # by the controls' keys, which are also their names in the URL


@dataclass(frozen=True)
class Control:
    label: str
    options: Mapping[Any, str]
    usual: Any = None  # the first option, unless this is one
    about: str = ""
    whole_percent: bool = False  # a range of them, where other controls choose among a few names

    @property
    def start(self) -> Any:
        return self.usual if self.usual in self.options else next(iter(self.options))


@dataclass(frozen=True)
class Scene(ABC):
    result: Result

    @abstractmethod
    def _controls(self) -> dict[str, Control]:
        """The slider's first."""

    @abstractmethod
    def answer(self, at: Choices) -> str:
        """In Markdown."""

    @abstractmethod
    def diagram(self, at: Choices) -> Html: ...

    @abstractmethod
    def picture(self, at: Choices) -> Html | None: ...

    @abstractmethod
    def chart(self, at: Choices) -> tuple[Chart, str]:
        """With what it shows, in words."""

    @abstractmethod
    def teaser(self) -> tuple[str, Html | None]:
        """A finding and a picture for the overview."""

    def note(self, at: Choices) -> str:
        """What the slider's position amounts to."""
        return ""

    @cached_property
    def controls(self) -> dict[str, Control]:
        return {key: control for key, control in self._controls().items() if control.options}

    @property
    def slider(self) -> str:
        return next(iter(self.controls))

    @property
    def usual(self) -> dict[str, Any]:
        return {key: control.start for key, control in self.controls.items()}


def _attackers(names: Any) -> Control:
    return Control("Attacker", {name: NAMES[name] for name in names})


def _sizes(result: Result) -> Control:
    """A user's own pictures, where the result holds any, are among the smallest."""
    sides = photos.sizes(result)
    return Control("Size", {side: f"{side} px" for side in sides}, sides[-1] if photos.has_own(result) else None)


class CliffScene(Scene):
    def _controls(self) -> dict[str, Control]:
        result, measures = self.result, {"accuracy": "Accuracy", "nmae": "Error"}
        about = "How many of a person's ordinary attributes, such as age, the attacker knows beforehand."
        people = range(min(6, len(result.details["records"])))
        count = record.step_count(result, cliff.attackers(result)[0])
        steps = {step: f"Step {step}" if step else "Before" for step in range(count + 1) if people}
        return {
            "k": Control("Known attributes (K)", {k: str(k) for k in cliff.known_counts(result)}, 0, about),
            "metric": Control("Measure", {name: measures[name] for name in cliff.measures(result)}),
            "attacker": _attackers(cliff.attackers(result)),
            "person": Control("Person", {index: str(index + 1) for index in people}),
            "step": Control("Steps taken", steps, count),
        }

    def answer(self, at: Choices) -> str:
        found = cliff.answer(self.result, at["k"], at["attacker"], at["metric"])
        return f"{found} {cliff.first_step(self.result, at['attacker'])}".strip()

    def diagram(self, at: Choices) -> Html:
        return diagrams.cliff(self.result, at["k"])

    def picture(self, at: Choices) -> Html | None:
        if "person" not in at:
            return None
        hidden = record.hidden_attributes(self.result, at["person"], at["k"], at["attacker"], at["step"])
        return Html(record.known_attributes(self.result, at["person"], at["k"]) + hidden)

    def chart(self, at: Choices) -> tuple[Chart, str]:
        if len(self.controls["k"].options) == 1:
            return cliff_charts.column_chart(self.result, 0), "Each attack's advantage, by hidden attribute"
        chart = cliff_charts.recovery_chart(self.result, at["k"], at["attacker"], at["metric"])
        return chart, "Hidden attributes recovered, by attack and K"

    def teaser(self) -> tuple[str, Html | None]:
        attacker = self.usual["attacker"]
        picture = record.hidden_attributes(self.result, 0, 0, attacker) if "person" in self.controls else None
        return cliff.answer(self.result, 0, attacker), picture


class CutScene(Scene):
    def _controls(self) -> dict[str, Control]:
        about = "Where the network is split. A deeper cut leaves more layers with the client."
        return {
            "cut": Control("Cut layer", {at: str(at) for at in CUTS}, cut.USUAL_CUT, about),
            "attacker": _attackers(cut.attackers(self.result)),
            "size": _sizes(self.result),
            "labelled": Control("Labels known beforehand", {n: f"{n:,}" for n in cut.labelled_counts(self.result)}),
        }

    def answer(self, at: Choices) -> str:
        return cut.answer(self.result, at["cut"], at["attacker"], at["labelled"])

    def diagram(self, at: Choices) -> Html:
        return diagrams.cut(self.result, at["cut"])

    def picture(self, at: Choices) -> Html:
        return photos.gallery(self.result, f"{at['attacker']}-{at['cut']}", at["size"])

    def chart(self, at: Choices) -> tuple[Chart, str]:
        chart = cut_charts.both_leaks_chart(self.result, at["cut"], at["attacker"], at["labelled"])
        return chart, "The image leak and the label leak, by cut"

    def teaser(self) -> tuple[str, Html]:
        at, attacker = self.usual["cut"], self.usual["attacker"]
        return cut.image_answer(self.result, at, attacker), photos.strip(self.result, f"{attacker}-{at}")


class NoiseScene(Scene):
    def _controls(self) -> dict[str, Control]:
        about = "The standard deviation of the Gaussian noise that the client adds to every activation."
        sigmas, (least, most, start) = noise.sigmas(self.result), frontier.accuracy_range(self.result)
        percents = {each: f"{each}%" for each in range(least, most + 1)}
        return {
            "sigma": Control("Noise (sigma)", {at: f"{at:g}" for at in sigmas}, noise.usual_sigma(self.result), about),
            "size": _sizes(self.result),
            "leak": Control("Leak", {"images": "Images", "labels": "Labels", "groups": "Two groups"}),
            "lowest": Control("The lowest accuracy I accept", percents, start, whole_percent=True),
        }

    def answer(self, at: Choices) -> str:
        return noise.answer(self.result, at["sigma"])

    def diagram(self, at: Choices) -> Html:
        return diagrams.noise(self.result, at["sigma"])

    def picture(self, at: Choices) -> Html:
        return photos.gallery(self.result, f"noise-{at['sigma']:g}", at["size"])

    def chart(self, at: Choices) -> tuple[Chart, str]:
        chart = noise_charts.frontier_chart(self.result, at["leak"], at["sigma"], at["lowest"] / 100)
        return chart, "Accuracy against leak, for every defence"

    def teaser(self) -> tuple[str, Html]:
        return self.answer(self.usual), photos.strip(self.result, f"noise-{self.usual['sigma']:g}", first=2)


class UnlearnScene(Scene):
    def _controls(self) -> dict[str, Control]:
        positions, usual = unlearn.positions(self.result), unlearn.usual_position(self.result)
        view = unlearn.View(self.result, usual)
        if view.spec.forget == "rows":
            about = "The share of the people in the training data who ask to be forgotten."
            slider = {"rate": Control("Unlearning rate", {rate: percent(rate) for rate in positions}, usual, about)}
        elif view.spec.forget == "columns":
            slider = {
                "column": Control("Column", {name: literal(name) for name in positions}, usual, "The column to forget.")
            }
        else:
            slider = {"people": Control("People who withdraw", {None: f"{view.people:,} of {view.everyone:,}"})}
        tuning = {"tuned": "Tuned", "untuned": "Untuned"} if unlearn.has_untuned(self.result) else {}
        return slider | {
            "tuning": Control("Methods", tuning),
            "measure": Control("Measure", unlearn_charts.measures(view)),
        }

    def view(self, at: Choices) -> unlearn.View:
        return unlearn.View(self.result, at[self.slider], at.get("tuning") == "untuned")

    def note(self, at: Choices) -> str:
        return f"Removes {self.view(at).people:,} of {self.view(at).everyone:,} people" if "rate" in at else ""

    def answer(self, at: Choices) -> str:
        return unlearn.answer(self.view(at))

    def diagram(self, at: Choices) -> Html:
        return diagrams.unlearn(self.view(at))

    def picture(self, at: Choices) -> Html:
        return unlearn_tables.scorecard(self.view(at))

    def chart(self, at: Choices) -> tuple[Chart, str]:
        about = f"{unlearn_charts.subject(at['measure'])}, by method{' and rate' * ('rate' in at)}"
        return unlearn_charts.main_chart(self.view(at), at["measure"]), about

    def teaser(self) -> tuple[str, Html]:
        view = self.view(self.usual | {"tuning": "untuned"})  # tuned, most methods do nothing
        return unlearn.answer(view), unlearn_tables.brief_scorecard(view)


SCENES: dict[str, type[Scene]] = {"cliff": CliffScene, "cut": CutScene, "noise": NoiseScene, "unlearn": UnlearnScene}


def scene_of(result: Result) -> Scene:
    return SCENES[result.study](result)
