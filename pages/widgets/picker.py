"""Which result a page shows. The choice is the URL's `result`."""

from collections import Counter

import streamlit as st

from core.data.catalogue import DATASETS
from core.runs.store import Entry
from core.specs import spec_type

from .access import visible_store


def available(study: str) -> list[Entry]:
    """The paper's dataset first, and within a dataset the largest preset."""
    usual = spec_type(study).model_fields["dataset"].default
    return sorted(visible_store().find(study), key=lambda entry: (entry.spec.dataset != usual, entry.spec.dataset))


def show(study: str, key: str) -> None:
    st.session_state[f"shown-{study}"] = st.query_params["result"] = key


def pick(study: str, entries: list[Entry]) -> Entry:
    by_key, widget = {entry.key: entry for entry in entries}, f"picker-{study}"
    wanted = st.query_params.get("result") or st.session_state.get(f"shown-{study}")
    if wanted in by_key:
        show(study, wanted)
    st.session_state[widget] = wanted if wanted in by_key else entries[0].key
    key = st.selectbox(
        "Result",
        list(by_key),
        format_func=_labels(entries).__getitem__,
        key=widget,
        on_change=lambda: show(study, st.session_state[widget]),
        label_visibility="collapsed",
        icon=":material/database:",
        width=330,
    )
    return by_key[key]


def _labels(entries: list[Entry]) -> dict[str, str]:
    labels = {entry.key: _label(entry) for entry in entries}
    uses = Counter(labels.values())
    return {key: f"{label} · {key[-6:]}" if uses[label] > 1 else label for key, label in labels.items()}


def _label(entry: Entry) -> str:
    spec = entry.spec
    size = f"width {spec.width}" if hasattr(spec, "width") else ""
    parts = (DATASETS[spec.dataset].title, f"{spec.preset} run", size, "" if entry.bundled else "yours")
    return " · ".join(part for part in parts if part)
