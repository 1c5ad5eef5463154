"""This module puts a scene's explorer on a page, and keeps its controls in the page's address."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from core import Result
from core.views.explorer import explorer_data, indices
from core.views.scene import Choices, Scene

from . import own_photo
from .component import mount

POSITION = "explorer-position"


@dataclass(frozen=True)
class Stage:
    """A stage is a scene with the controls as they stand. The tabs below the explorer follow it."""

    scene: Scene
    at: Choices

    @property
    def result(self) -> Result:
        return self.scene.result


def explore(scene: Scene, start: Choices | None = None) -> Stage:
    """Draw the explorer. A control stands where the address says, or else at `start`, or else at its usual option."""
    scene = own_photo.offered(scene)
    start = {**scene.usual, **(start or {})}
    at = {key: control.read(st.query_params.get(key), start[key]) for key, control in scene.controls.items()}
    write_address(scene, at, start)
    data = explorer_data(scene, at, [scene.slider], scene.controls)
    position = {"frames": data["name"], "at": indices(scene, at), "turn": st.session_state.get("explorer-turn", 0)}
    with st.container(key="explorer", gap=None):
        mount("frames", "explorer-frames", data)
        on_file = lambda: own_photo.receive(st.session_state[POSITION].file)  # noqa: E731
        mount("position", POSITION, position, on_chosen_change=partial(_chosen, scene, start), on_file_change=on_file)
    return Stage(scene, at)


def write_address(scene: Scene, at: Choices, start: Choices) -> None:
    """The address names each control that has moved from its start, and nothing that this scene lacks."""
    wanted = {key: scene.controls[key].options[at[key]] for key in at if at[key] != start[key]}
    for key in {*scene.controls, *st.session_state.get("explorer-keys", ())}:
        if key not in wanted:
            st.query_params.pop(key, None)
        elif st.query_params.get(key) != wanted[key]:
            st.query_params[key] = wanted[key]
    st.session_state["explorer-keys"] = list(scene.controls)


def _chosen(scene: Scene, start: Choices) -> None:
    if chosen := st.session_state[POSITION].chosen:
        numbered = {key: dict(enumerate(control.options)) for key, control in scene.controls.items()}
        at = {key: options.get(chosen["at"].get(key), start[key]) for key, options in numbered.items()}
        write_address(scene, at, start)
        st.session_state["explorer-turn"] = chosen["turn"]
