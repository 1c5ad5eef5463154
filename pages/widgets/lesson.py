"""This module draws a lesson on a page.

The URL holds which one (`lesson`), its step (`lesson_step`) and whether that is `revealed`.
"""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from core import LeaklabError
from core.lessons.reading import Lesson, read_lessons
from core.lessons.steps import Choice, Estimate, Step, fill
from core.studies import scene_of

from .access import visible_store
from .picker import show
from .stage import forget_choices, write_address

PARAMETERS = ("lesson", "lesson_step", "revealed")


@dataclass(frozen=True)
class Place:
    lesson: Lesson
    steps: list[Step]
    index: int

    @property
    def step(self) -> Step:
        return self.steps[self.index]

    @property
    def guessing(self) -> bool:
        return self.step.guess is not None and st.query_params.get("revealed") != "true"


def lessons_of(study: str) -> tuple[list[Lesson], Place | None, list[LeaklabError]]:
    """Return the page's lessons, where the visitor is in one, and the mistakes in any file."""
    lessons, mistakes = read_lessons()
    lessons = [lesson for lesson in lessons if lesson.study == study]
    for lesson in lessons:
        if lesson.name == st.query_params.get("lesson"):
            try:
                steps = fill(lesson, visible_store())
            except LeaklabError as error:
                return lessons, None, [*mistakes, error]
            numbers = {str(index + 1): index for index in range(len(steps))}
            return lessons, Place(lesson, steps, numbers.get(st.query_params.get("lesson_step", ""), 0)), mistakes
    return lessons, None, mistakes


def lesson_button(lessons: list[Lesson]) -> None:
    icon, titles = ":material/school:", {lesson.name: lesson.title for lesson in lessons}
    if len(lessons) == 1:
        st.button("Lesson", icon=icon, help=lessons[0].title, on_click=_start, args=(lessons[0].name,))
    elif lessons:
        start = lambda: _start(st.session_state["lessons"])  # noqa: E731
        st.menu_button(
            "Lessons", list(titles), format_func=titles.__getitem__, icon=icon, key="lessons", on_click=start
        )


def lesson_card(place: Place) -> None:
    """Ask for a guess or, after one, give the measured answer. The explorer then starts where the step says."""
    step, last = place.step, place.index == len(place.steps) - 1
    show(place.lesson.study, step.result.key)
    with st.container(border=True, key="lesson-card", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.header(step.title, anchor=False)
            st.caption(f"Step {place.index + 1} of {len(place.steps)}", width="content")
            st.button("Back", disabled=not place.index, on_click=_go, args=(place.index - 1,), type="tertiary")
            if not last:
                st.button("Leave", on_click=_leave, args=(step,), type="tertiary")
            if not place.guessing:
                onward = partial(_leave, step) if last else partial(_go, place.index + 1)
                st.button("Finish" if last else "Next", type="primary", on_click=onward)
        if step.guess is None:
            st.markdown(step.text)
        elif place.guessing:
            st.markdown(step.text)
            _ask(step.guess, _guess_key(place))
        else:
            guessed = st.session_state.get("guesses", {}).get(_guess_key(place))
            st.markdown(f"*{step.guess.question}* {step.guess.verdict(guessed)} {step.answer}")


def _guess_key(place: Place) -> str:
    return f"guess-{place.lesson.name}-{place.index}"


def _ask(guess: Estimate | Choice, key: str) -> None:
    label = f"**{guess.question}**"
    with st.form(f"form-{key}", border=False, width=720):
        if isinstance(guess, Choice):
            st.radio(label, list(guess.options), index=None, key=key)
        elif guess.scale:
            top, step = map(float, guess.scale)
            form = ("%.0f" if step == 1 else "%.2f") + guess.unit.replace("%", "%%")
            st.slider(label, 0.0, top, top / 2, step, form, key=key)
        else:
            st.number_input(f"{label} {guess.unit and f'(in{guess.unit})'}", value=None, key=key)
        st.form_submit_button("Show me", type="primary", on_click=_reveal, args=(key,))


def _start(name: str) -> None:
    st.query_params["lesson"] = name
    st.query_params.pop("claim", None)
    _go(0)


def _go(index: int) -> None:
    st.query_params["lesson_step"] = str(index + 1)
    st.query_params.pop("revealed", None)
    forget_choices()


def _reveal(key: str) -> None:
    st.session_state.setdefault("guesses", {})[key] = st.session_state[key]
    st.query_params["revealed"] = "true"


def _leave(step: Step) -> None:
    """The controls stay where they are, so the address now has to name them."""
    scene = scene_of(step.result)
    at = {key: control.read(st.query_params.get(key), step.choices[key]) for key, control in scene.controls.items()}
    write_address(scene, at, scene.usual)
    for name in PARAMETERS:
        st.query_params.pop(name, None)
