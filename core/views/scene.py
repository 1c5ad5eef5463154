"""A scene is a study's description of one result, in words and figures.

The page, the presenter's view, the lessons, the overview, the terminal and the report all draw on it.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

from ..results import Result
from . import provenance
from .chart import Chart
from .html import Html
from .reading_notes import reading_notes
from .words import counted, literal

Choices = Mapping[str, Any]  # The keys are those of the controls, which are also their names in the URL.
Figure = tuple[str, Chart | Html]  # The first is the figure's title.
LOWER_BOUND = (
    "An attack's score is a lower bound on the leak. One that found nothing does not show that the data is safe."
)
INTERVALS = "Brackets hold 95% intervals. Each stands alone, so among many a few will miss by chance."


@dataclass(frozen=True)
class Control:
    label: str
    options: Mapping[Any, str]
    usual: Any = None  # The control starts here, or else at its first option.
    about: str = ""
    whole_percent: bool = False  # If this is set, the options are a range of percentages and not a few names.

    @property
    def start(self) -> Any:
        return self.usual if self.usual in self.options else next(iter(self.options))


@dataclass(frozen=True)
class Summary:
    """A summary is for a reader who has not seen the dashboard. Its only Markdown is bold type and code."""

    finding: list[str]
    attacker: str
    own_limits: list[str] = field(default_factory=list)

    @property
    def limits(self) -> list[str]:
        return [LOWER_BOUND, *self.own_limits, INTERVALS]


@dataclass(frozen=True)
class ReportFigures:
    evidence: list[Figure]
    diagram: Html = field(default_factory=Html)
    defences: list[Figure] = field(default_factory=list)
    about_defences: str = "None was tried."


@dataclass(frozen=True)
class Scene(ABC):
    result: Result

    unit: ClassVar[str] = "rows"  # The data consists of these.

    @abstractmethod
    def make_controls(self) -> dict[str, Control]:
        """Return the controls, the slider first."""

    @abstractmethod
    def answer(self, at: Choices) -> str:
        """Answer the study's question for that choice of the controls, in Markdown."""

    @abstractmethod
    def chart(self, at: Choices) -> tuple[Chart, str]:
        """Return the main chart, and what it shows in words."""

    @abstractmethod
    def summary(self) -> Summary: ...

    def diagram(self, at: Choices) -> Html:
        """Draw who holds what."""
        return Html()

    def picture(self, at: Choices) -> Html | None:
        return None

    def teaser(self) -> tuple[str, Html | None]:
        """Return a finding and a picture for the overview."""
        return self.answer(self.usual), self.picture(self.usual)

    def note(self, at: Choices) -> str:
        """Say what the slider's position amounts to."""
        return ""

    def report_figures(self) -> ReportFigures:
        chart, title = self.chart(self.usual)
        return ReportFigures([(title, chart)], self.diagram(self.usual))

    def scores(self) -> list[dict[str, object]]:
        """Return the lines of a table that the terminal prints below an audit's finding."""
        return []

    def size(self) -> list[str]:
        """Name the model and the amounts of data, in phrases."""
        return []

    @cached_property
    def controls(self) -> dict[str, Control]:
        return {key: control for key, control in self.make_controls().items() if control.options}

    @property
    def slider(self) -> str:
        return next(iter(self.controls))

    @property
    def usual(self) -> dict[str, Any]:
        return {key: control.start for key, control in self.controls.items()}

    def heading(self) -> str:
        """Name the data and the run's size, in Markdown."""
        size = ", ".join([*self.size(), counted(self.result.spec.repeats, "seed")])
        return f"{literal(provenance.title(self.result))}: {size}."

    def provenance_line(self) -> str:
        return f"{self.heading()} {provenance.how_made(self.result)}"

    def notes(self) -> list[str]:
        """Say what was chosen, sampled or left out on the way from a user's file to the result."""
        return reading_notes(self.result.provenance.origin, self.unit)
