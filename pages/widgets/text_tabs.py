"""Both split-learning pages draw these tabs for a language model."""

from collections.abc import Callable

import streamlit as st

from core.split.view.text_scene import TextScene

from .stage import Stage


def text_tabs(stage: Stage) -> dict[str, tuple[str, Callable[[], None]]]:
    def scores() -> None:
        assert isinstance(stage.scene, TextScene)
        st.markdown(stage.scene.summary().finding[0])
        st.html(stage.scene.main_table())
        st.caption(f"{stage.scene.about_defences} The last three lines get no signal, and show what guessing finds.")

    def readings() -> None:
        st.html(stage.scene.every_position(stage.at))

    return {"scores": ("What is read", scores), "readings": (f"At every {stage.scene.slider}", readings)}
