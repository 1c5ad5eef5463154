"""A scene on a page: its controls as they are drawn, and what they then show."""

from typing import Any

import streamlit as st

from core.figures.html import sentence, tag
from core.figures.scenes import Scene
from core.lessons.steps import Step

from . import controls
from .charts import draw_chart
from .scripts import mount


class Stage:
    """Opening it draws the slider, and keeps a place for the diagram and the answer."""

    def __init__(self, scene: Scene, step: Step | None = None, diagram: bool = True) -> None:
        self.scene, self.result, self.at, self.step = scene, scene.result, scene.usual, step
        above = st.empty() if diagram and not step else None
        left, right = st.container(key="dial").columns([3, 7], gap="large", vertical_alignment="center")
        self._answer = right.container(key="answer").empty()
        with left.container(gap=None):
            self.position = self.at[scene.slider] = controls.slider(scene.controls[scene.slider], scene.slider)
            if note := scene.note(self.at):
                st.caption(note)
        if above:
            above.html(scene.diagram(self.at))

    def control(self, key: str, labelled: bool = False) -> Any:
        """Draws one of the scene's other controls, if it has that one."""
        if control := self.scene.controls.get(key):
            look = "visible" if labelled else "collapsed"
            self.at[key] = (
                controls.slider(control, key)
                if control.whole_percent
                else controls.switch(control.label, control.options, key, control.start, label_visibility=look)
            )
        return self.at.get(key)

    def in_header(self, card: Any, *keys: str) -> None:
        with card.header_extras:
            for key in keys:
                self.control(key)

    def answer(self) -> None:
        """Once every control is drawn. A lesson's answer stands until one of them moves."""
        taught = self.step.answer if self.step and self.step.choices == self.at else ""
        self._answer.markdown(taught or self.scene.answer(self.at))

    def picture(self) -> None:
        st.html(tag("div", f"ll-picture-{self.result.study}", self.scene.picture(self.at) or ""))

    def chart(self, height: int | None = None) -> None:
        chart, about = self.scene.chart(self.at)
        chart.layout |= {"height": height} if height else {}
        draw_chart(chart, "main", about)

    def play_button(self, place: Any) -> None:
        control = self.scene.controls[self.scene.slider]
        about = "Run through every measured position of the slider."
        if len(control.options) > 1 and place.button("Play", icon=":material/play_arrow:", help=about, key="play"):
            st.dialog("Every measured position", width="large")(self._play)()

    def _play(self) -> None:
        scene, control = self.scene, self.scene.controls[self.scene.slider]
        frames = []
        for position, name in control.options.items():
            at = self.at | {scene.slider: position}
            picture = tag("div", f"ll-picture-{self.result.study}", scene.picture(at) or "")
            frames.append({"position": name, "html": sentence(scene.answer(at)) + picture})
        mount("player", "main", label=control.label, frames=frames)
