"""Which result a page shows. The choice is the URL's `result`."""

from collections import Counter

import streamlit as st

from core.answers.shelf import CASE
from core.answers.words import NAMES, model_name
from core.data.catalogue import DATASETS
from core.runs.store import Entry
from core.specs import PRESETS, CliffSpec, SplitSpec, options

from .access import visible_store


def available(study: str) -> list[Entry]:
    """The paper's dataset first; within a dataset the largest preset, and within that the usual model and regime."""
    return sorted(visible_store().find(study), key=_place)


def _place(entry: Entry) -> list[int]:
    spec, kind = entry.spec, type(entry.spec)
    dataset, *others = (options(kind, name).index(getattr(spec, name)) for name in CASE if name in kind.model_fields)
    return [spec.dataset != kind.model_fields["dataset"].default, dataset, -PRESETS.index(spec.preset), *others]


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
        width=400,
    )
    return by_key[key]


def _labels(entries: list[Entry]) -> dict[str, str]:
    labels = {entry.key: _label(entry) for entry in entries}
    uses = Counter(labels.values())
    return {key: f"{label} · {key[-6:]}" if uses[label] > 1 else label for key, label in labels.items()}


def _label(entry: Entry) -> str:
    spec = entry.spec
    parts = [f"{spec.preset} run"]
    if isinstance(spec, SplitSpec):
        parts.append(f"width {spec.width}")
    if isinstance(spec, CliffSpec):
        parts = [model_name(spec.model), NAMES[spec.regime], *parts * (not entry.bundled)]
    return " · ".join([DATASETS[spec.dataset].title, *parts, *["yours"] * (not entry.bundled)])
