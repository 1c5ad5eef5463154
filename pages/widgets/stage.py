"""This module draws a scene on a page: its controls as they are drawn, and what they then show."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.lessons.steps import Step
from core.views.chart import Chart
from core.views.html import Html, sentence, tag
from core.views.scene import Choices, Scene
from core.views.words import plain

from . import controls
from .charts import chart_frame, plot
from .scripts import mount


class Stage:
    """Opening it keeps a place for the diagram, the slider and the answer, and `close` fills them.

    A browser takes longer over a whole page's messages than over the chart. So the slider is a fragment, which reruns
    alone and redraws only what was given to `live`.
    """

    def __init__(self, scene: Scene, step: Step | None = None, diagram: bool = True) -> None:
        self.scene, self.result, self.at, self.step = scene, scene.result, scene.usual, step
        self._live: list[tuple[DeltaGenerator, Callable[[], object]]] = []
        self._closed = self._whole_page = False
        if diagram and not step and scene.diagram(self.at):
            self.live(lambda: st.html(scene.diagram(self.at)))
        self._dial, right = st.container(key="dial").columns([3, 7], gap="large", vertical_alignment="center")
        self._answer = right.container(key="answer")

    def live(self, draw: Callable[[], object]) -> None:
        """Keep a place here for something that follows the slider, and holds no widget."""
        if self._closed:
            draw()
        else:
            self._live.append((st.container(), draw))

    def settled(self) -> Choices:
        """Return the controls, for what cannot be drawn through `live`. The slider then reruns the whole page."""
        self.close()
        self._whole_page = True
        return self.at

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            with self._dial:
                st.fragment(self._slider)()

    def _slider(self) -> None:
        key = self.scene.slider
        with st.container(gap="xxsmall"):
            self.at[key] = controls.slider(self.scene.controls[key], key)
            if note := self.scene.note(self.at):
                st.caption(note)
        if self._whole_page:
            st.rerun()
        for place, draw in self._live:
            with place:
                draw()

    def control(self, key: str, labelled: bool = False) -> Any:
        """Draw one of the scene's other controls, if it has that one."""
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
        """Draw the answer once every control is drawn. A lesson's answer stands until one of them moves."""
        with self._answer:
            self.live(lambda: st.markdown(self._taught() or self.scene.answer(self.at)))

    def _taught(self) -> str:
        return self.step.answer if self.step and self.step.choices == self.at else ""

    def _picture(self, at: Choices) -> Html:
        return tag("div", "ll-scene", self.scene.picture(at) or "")

    def picture(self) -> None:
        self.live(lambda: st.html(self._picture(self.at)))

    def chart(self, height: int | None = None) -> None:
        def made() -> tuple[Chart, str]:
            chart, about = self.scene.chart(self.at)
            chart.layout |= {"height": height} if height else {}
            return chart, about

        def to_save() -> tuple[Chart, str]:
            self.settled()
            return made()

        with chart_frame("main", to_save):
            self.live(lambda: plot(*made(), "main"))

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
            frames.append({"position": plain(name), "html": sentence(scene.answer(at)) + self._picture(at)})
        mount("player", "main", label=control.label, frames=frames)
