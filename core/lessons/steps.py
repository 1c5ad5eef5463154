"""This module fills in the numbers of a lesson's steps, and works out which guess is right."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..base.errors import LeaklabError
from ..base.metrics import PER_100, scale_of
from ..results import Result, Row
from ..results.store import Store, first_whole
from ..studies import STUDIES, scene_of
from ..views.scene import Scene
from ..views.words import headline, in_hundred, number, scored, value
from .reading import Lesson, Line, Section

NUMBER = re.compile(r"\{([^{}]*)\}")


@dataclass(frozen=True)
class Estimate:
    """This class holds a guess at one number, in the unit in which it is shown."""

    question: str
    measured: Row

    @property
    def unit(self) -> str:
        return scale_of(self.measured.metric).unit

    @property
    def scale(self) -> tuple[float, float] | None:
        """Return the top and the step of a slider from 0, for a number that has a natural range."""
        metric = self.measured.metric
        if self.unit == "%" or metric == PER_100:
            return 100, 1
        if metric == "psnr":
            return 60, 1
        return (1, 0.01) if metric.endswith(("auc", "ssim", "f1", "tpr", "ppv")) else None

    def verdict(self, guess: float | None) -> str:
        metric = self.measured.metric
        yours = "" if guess is None else f"You guessed {number(metric, guess / scale_of(metric).factor)}. "
        measured = f"**{value(self.measured)}**" if metric == PER_100 else headline(self.measured)
        return f"{yours}Measured: {measured}."


@dataclass(frozen=True)
class Choice:
    question: str
    options: dict[str, Row]
    highest: bool

    def verdict(self, guess: str | None) -> str:
        best = (max if self.highest else min)(self.options, key=lambda name: self.options[name].value)
        figures = "; ".join(
            f"**{name}: {scored(row)}**" if name == best else f"{name}: {scored(row)}"
            for name, row in self.options.items()
        )
        if self.options[best].metric == PER_100:
            figures = f"**{best}: {value(self.options[best])} in 100**"
        if guess not in self.options:
            return f"{figures}."
        apart = self.options[best].exceeds(self.options[guess]) or self.options[guess].exceeds(self.options[best])
        return f"{'Right' if guess == best else 'Not quite' if apart else 'Too close to call'}. {figures}."


@dataclass(frozen=True)
class Step:
    title: str
    text: str
    guess: Estimate | Choice | None
    answer: str
    result: Result
    choices: dict[str, Any]  # of every control


def fill(lesson: Lesson, store: Store) -> list[Step]:
    first, *others = lesson.steps
    sections = [replace(first, text=lesson.opening.text + first.text), *others]
    return [_step(section, _result(lesson, section, store)) for section in sections]


def _step(section: Section, result: Result) -> Step:
    scene = scene_of(result)
    choices = _choices(section.keywords["set"], scene) if "set" in section.keywords else scene.usual
    text, answer = (_prose(lines, result) for lines in (section.text, section.answer))
    return Step(section.heading.text, text, _guess(section, result), answer, result, choices)


def _result(lesson: Lesson, section: Section, store: Store) -> Result:
    """A step's Result: adds to the lesson's. A page may come to open on another result, but a lesson keeps its own."""
    lines = [each.keywords["result"] for each in (lesson.opening, section) if "result" in each.keywords]
    where: dict[str, Any] = {}
    for line in lines or [replace(lesson.opening.heading, text="")]:
        where |= line.settings()
        try:
            entry = first_whole(sorted(store.find(lesson.study, where), key=lambda entry: entry.spec.rank()))
            if not entry:
                raise LeaklabError("No result at hand has these settings; `leaklab results` lists them.")
            result = entry.load()
        except LeaklabError as error:
            raise line.error(error) from error
    return result


def _choices(line: Line, scene: Scene) -> dict[str, Any]:
    """What is typed may be an option's name as it stands, such as 1,000, which would otherwise read as a list."""
    given = line.settings()
    for key, _, typed in (word.partition("=") for word in line.words()):
        if key in scene.controls and typed in scene.controls[key].options.values():
            given[key] = typed
    try:
        return scene.choices(given)
    except LeaklabError as error:
        raise line.error(error) from error


def _prose(lines: Sequence[Line], result: Result) -> str:
    def filled(line: Line) -> str:
        if {"{", "}"} & set(NUMBER.sub("", line.text)):
            raise line.error("A brace has no partner on this line.")
        return NUMBER.sub(lambda match: _quoted(_row(line, match[1], result)), line.text)

    return "\n".join(map(filled, lines)).strip()


def _quoted(row: Row) -> str:
    return value(row) if row.metric == PER_100 else scored(row)


def _guess(section: Section, result: Result) -> Estimate | Choice | None:
    if not section.question:
        return None
    line = section.keywords[section.question]
    if section.question == "guess":
        return Estimate(*_with_number(line, result))
    options = dict(_with_number(choice, result) for choice in section.choices)
    if len(options) < len(section.choices):
        raise line.error("Two of this question's choices have the same words.")
    return Choice(_prose([line], result), options, section.question == "highest")


def _with_number(line: Line, result: Result) -> tuple[str, Row]:
    """Return a line's words, and the number that ends it."""
    match = re.fullmatch(rf"(.+?)\s*{NUMBER.pattern}", line.text)
    if not match:
        raise line.error("This line must end with the number to guess, in braces, as in {accuracy cut=2}.")
    return _prose([replace(line, text=match[1])], result), _row(line, match[2], result)


def _row(line: Line, text: str, result: Result) -> Row:
    """Of the rows at those coordinates, return the one with the fewest others: the mean, undefended, at the end."""
    metric, *pairs = line.words(text) or [""]
    if metric == PER_100:
        return _per_100(line, _row(line, text.partition(PER_100)[2].strip(), result))
    where = line.settings(pairs)
    if line.format == 1:
        metric = STUDIES[result.study].lesson_metric(result, metric, where)
    try:
        rows = result.select(metric, **where)
    except LeaklabError as error:
        raise line.error(error) from error
    if not rows:
        raise line.error(f"The result has no {{{text}}}.")
    fewest = min(len(row.at) for row in rows)
    row, *others = (row for row in rows if len(row.at) == fewest)
    if others:
        open_ = sorted({name for other in others for name in row.at | other.at if row[name] != other[name]})
        raise line.error(f"{{{text}}} fits {len(others) + 1} numbers; say which {' and '.join(open_)}.")
    return row


def _per_100(line: Line, row: Row) -> Row:
    if scale_of(row.metric).most != 1:
        raise line.error(f"{PER_100} is for a share, and {row.metric} is none.")
    low, high = row.bounds
    return Row(PER_100, in_hundred(row.value), 100 * low, 100 * high, row.n, row.at)
