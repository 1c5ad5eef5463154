"""A visitor's own sentence stays in their session. It is never written to disk, or put in the page's address."""

import re
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace

import streamlit as st

from core import LeaklabError
from core.results import Findings
from core.runs.live import WORKER, downloads
from core.studies import STUDIES
from core.views.scene import Choices, Scene
from core.views.words import listed

from .access import read_only

MOST_CHARACTERS = 5000  # No model's limit is this high, so a longer text is refused before any model is opened.


@dataclass(frozen=True)
class Typed:
    text: str
    answers: dict[tuple[str, str], Findings] = field(default_factory=dict)  # These go by result and position.


def receive(text: object) -> None:
    """An empty box takes the sentence away."""
    if not isinstance(text, str) or read_only():
        return
    if len(text) > MOST_CHARACTERS:
        _refuse(f"That text has {len(text):,} characters, and the limit is {MOST_CHARACTERS:,}; shorten it.")
    elif text.strip():
        st.session_state["new-sentence"] = Typed(text.strip().encode(errors="replace").decode())
    else:
        st.session_state.pop("own-sentence", None)


def is_kept() -> bool:
    return "own-sentence" in st.session_state


def offered(scene: Scene, start: Choices) -> Scene:
    """Return the scene with its box, and with the visitor's sentence as far as it has been read."""
    if read_only() or not scene.sentence_limit:
        return scene
    slider, notice = scene.controls[scene.slider], st.empty()
    position = slider.options[slider.read(st.query_params.get(scene.slider), start[scene.slider])]
    with notice:
        if (new := st.session_state.pop("new-sentence", None)) and _answer(scene, new, position):
            st.session_state["own-sentence"] = new  # One that is refused leaves the earlier one in its place.
            st.query_params.pop("sentence", None)
    notice.empty()
    for (key, _), answer in st.session_state.get("own-sentence", Typed("")).answers.items():
        scene = replace(scene, result=scene.with_sentence(answer)) if key == scene.result.key else scene
    needed = f" The first one downloads {listed(names)}." if (names := downloads(scene.result)) else ""
    return replace(scene, sentence_offer=f"It stays on this machine, and is not kept. {scene.sentence_limit}{needed}")


def complete(scene: Scene) -> None:
    """Read the sentence at the slider's other positions, once the page shows the first. This downloads nothing."""
    typed = st.session_state.get("own-sentence")
    if not typed or not scene.sentence_offer or downloads(scene.result):
        return
    lacking = [
        each for each in scene.controls[scene.slider].options.values() if (scene.result.key, each) not in typed.answers
    ]
    for position in lacking:
        if "new-sentence" in st.session_state:  # To look at the session also lets Streamlit begin a newer run.
            return
        if not _answer(scene, typed, position):
            del st.session_state["own-sentence"]
            break
    if lacking:
        st.rerun()


def _answer(scene: Scene, typed: Typed, position: str) -> bool:
    try:
        if downloads(scene.result):
            _download(scene)
        if not WORKER.is_warm(scene.result):
            st.toast("Opening the model, which takes a few seconds.", icon=":material/hourglass:")
        typed.answers[scene.result.key, position] = WORKER.answer(scene.result, typed.text, position)
    except LeaklabError as error:
        _refuse(str(error))
    return (scene.result.key, position) in typed.answers


def _download(scene: Scene) -> None:
    """Show the download's progress. Its notices come from other threads, which cannot draw."""
    notices = ["Starting the download"]
    with ThreadPoolExecutor(1) as thread:
        task = thread.submit(STUDIES[scene.result.study].inputs.hash_model, scene.result.spec, notices.append)
        while not wait([task], timeout=0.25).done:
            percent = re.search(r"(\d+)%$", notices[-1])
            st.progress(int(percent[1]) if percent else 0, notices[-1])
        task.result()


def _refuse(reason: str) -> None:
    st.toast(reason, icon=":material/speaker_notes_off:", duration="long")
