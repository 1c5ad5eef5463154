"""The top and the bottom of a study page."""

from typing import NoReturn

import streamlit as st

from core import LeaklabError, Result
from core.answers import provenance
from core.answers.brief import notes
from core.figures.scenes import scene_of
from core.runs.store import Entry
from core.studies import STUDIES

from .failure import failure
from .lesson import lesson_button, lesson_card, lessons_of
from .picker import available, chosen, menus
from .presenter import present
from .run_panel import run_panel
from .stage import Stage


def open_page(study: str) -> Stage:
    """The question, the choice of result and the slider.

    The page stops here while a lesson waits for a guess, in the presenter's view, and without a result.
    """
    entries, (lessons, place, mistakes) = available(study), lessons_of(study)
    with st.container(horizontal=True, vertical_alignment="center", key="heading"):
        st.title(STUDIES[study].question, anchor=False)
        choice = st.container(horizontal=True, width="content", gap="xsmall")
        with st.container(horizontal=True, vertical_alignment="center", width="content", key="modes"):
            lesson_button(lessons)
            presenting = st.toggle("Present", key="present", bind="query-params", help="Large type and one picture.")
        entry, step = chosen(study, entries) if entries else None, place.step if place else None
        if entry and not step and not presenting:
            with choice:
                menus(entry, entries)
    for mistake in mistakes:
        failure("A lesson has a mistake, and is left out.", mistake)
    scene = scene_of(step.result if step else _load(study, entry))
    if place:
        lesson_card(place)
        if place.guessing:
            st.html(scene.diagram(place.step.choices))
            st.stop()
    if presenting:
        present(scene, step)
        st.stop()
    return Stage(scene, step)


def close_page(stage: Stage) -> None:
    stage.close()
    st.divider()
    st.caption(" ".join([provenance.line(stage.result), *notes(stage.result)]))
    run_panel(stage.result.study)


def _load(study: str, entry: Entry | None) -> Result:
    if entry is None:
        st.info("There is no result for this study yet.", icon=":material/science:")
        _offer_and_stop(study)
    try:
        return entry.load()
    except LeaklabError as error:
        failure("This result cannot be opened.", error)
        _offer_and_stop(study)


def _offer_and_stop(study: str) -> NoReturn:
    run_panel(study, expanded=True)
    st.stop()
