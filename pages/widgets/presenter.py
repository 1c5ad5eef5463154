"""This module draws the view for a projector: large type, the slider and one picture."""

from pathlib import Path

import streamlit as st

from core.lessons.steps import Step
from core.views.scene import Scene

from . import controls
from .stage import Stage


def present(scene: Scene, step: Step | None) -> None:
    st.html(Path(__file__).with_name("presenter.css"))
    stage, screen = Stage(scene, step, diagram=False), st.container(key="screen")
    with st.container(horizontal=True, vertical_alignment="center"):
        views = {"picture": "Picture", "chart": "Chart"} if scene.picture(stage.at) else {"chart": "Chart"}
        view = controls.switch("Show", views, "show", label_visibility="collapsed")
        with st.popover("Options", icon=":material/tune:"):
            for key in list(scene.controls)[1:]:
                stage.control(key, labelled=True)
        stage.play_button(st)
        st.caption(f"{scene.heading()} 95% intervals in brackets.")
    with screen:
        stage.picture() if view == "picture" else stage.chart(height=400)
    stage.answer()
    stage.close()
