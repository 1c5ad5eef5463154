"""A visitor's own photo stays in their session, across tabs and pages, and is never written to disk."""

import base64
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from core import LeaklabError, Result
from core.data.photos import MOST_MEGABYTES
from core.runs.live import WORKER
from core.views.scene import Scene

from .access import read_only


@dataclass(frozen=True)
class Photo:
    content: bytes
    results: dict[str, Result] = field(default_factory=dict)  # These are results, by key, with the photo added.


def receive(file: dict[str, Any] | None) -> None:
    """The explorer sends a file's size and content, its size alone if it is too large, and neither to remove it."""
    if file is None or read_only():
        return
    if not file:
        st.session_state.pop("own-photo", None)
    elif file["size"] > MOST_MEGABYTES * 10**6:
        _refuse(f"That picture holds more than the limit of {MOST_MEGABYTES} MB; choose a smaller copy.")
    else:
        st.session_state["new-photo"] = Photo(base64.b64decode(file.get("content", "")))


def is_kept() -> bool:
    return "own-photo" in st.session_state


def offered(scene: Scene) -> Scene:
    """Return the scene with the offer to take a photo, and with the visitor's photo if there is one."""
    if read_only() or not scene.can_show_photo:
        return scene
    if (new := st.session_state.pop("new-photo", None)) and _shown(scene, new):
        st.session_state["own-photo"] = new  # A file that is refused leaves the earlier photo in its place.
        st.query_params.pop("photo", None)
    kept = st.session_state.get("own-photo")
    return replace(scene, result=(kept and _shown(scene, kept)) or scene.result, takes_photo=True)


def _shown(scene: Scene, photo: Photo) -> Result | None:
    if scene.result.key not in photo.results:
        st.toast("Sending your photo through the network.", icon=":material/hourglass:")
        try:
            pictures = WORKER.answer(scene.result, photo.content)
            photo.results[scene.result.key] = replace(scene.result, images=pictures | scene.result.images)
        except LeaklabError as error:
            _refuse(str(error))
    return photo.results.get(scene.result.key)


def _refuse(reason: str) -> None:
    st.toast(reason, icon=":material/hide_image:", duration="long")
