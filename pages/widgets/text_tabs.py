"""Both split-learning pages draw these tabs for a language model."""

from collections.abc import Callable

import streamlit as st

from core.views.passage import PassageScene

from .stage import Stage


def text_tabs(stage: Stage) -> dict[str, tuple[str, Callable[[], None]]]:
    if not isinstance(scene := stage.scene, PassageScene):
        return {}

    def scores() -> None:
        st.markdown(scene.summary().finding[0])
        st.html(scene.main_table())
        st.caption(scene.table_note())

    def readings() -> None:
        st.html(scene.every_position(stage.at))

    return {"scores": ("What is read", scores), "readings": (f"At every {stage.scene.slider}", readings)}
