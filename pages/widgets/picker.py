"""Which result a page shows. The choice is the URL's `result`."""

from collections import Counter
from functools import lru_cache

import streamlit as st

from core.answers import provenance
from core.answers.words import NAMES, model_name
from core.runs.store import Entry, usual_first
from core.specs import CASE, CliffSpec, SplitSpec, UnlearnSpec, options

from .access import read_only, visible_store

FACETS = {"unlearn": {"model": "Model", "forget": "Request"}}  # settings with a menu of their own


def available(study: str) -> list[Entry]:
    return usual_first(visible_store().find(study))


def show(study: str, key: str) -> None:
    st.session_state[f"shown-{study}"] = key
    if st.query_params.get("result") != key:
        st.query_params["result"] = key


def chosen(study: str, entries: list[Entry]) -> Entry:
    wanted = st.query_params.get("result") or st.session_state.get(f"shown-{study}")
    for entry in entries:
        if entry.key == wanted:
            show(study, entry.key)
            return entry
    return entries[0]


def menus(shown: Entry, entries: list[Entry]) -> None:
    study, facets = shown.spec.study, FACETS.get(shown.spec.study, {})
    alike = [entry for entry in entries if all(_same(entry, shown, name) for name in facets)]
    widget = f"picker-{study}"
    st.session_state[widget] = shown.key
    st.selectbox(
        "Result",
        [entry.key for entry in alike],
        format_func=_labels(alike).__getitem__,
        key=widget,
        on_change=lambda: show(study, st.session_state[widget]),
        label_visibility="collapsed",
        icon=None if facets else ":material/database:",
        width=230 if facets else 400,
    )
    for name, label in facets.items():
        _facet(name, label, shown, entries)


def _same(entry: Entry, other: Entry, name: str) -> bool:
    return getattr(entry.spec, name, None) == getattr(other.spec, name, None)


def _facet(name: str, label: str, shown: Entry, entries: list[Entry]) -> None:
    """A menu that leads to the result most like the one on show, changing the table before another menu."""
    widget, measured = f"facet-{name}", {getattr(entry.spec, name) for entry in entries}

    def move() -> None:
        fitting = (entry for entry in entries if getattr(entry.spec, name) == st.session_state[widget])
        show(shown.spec.study, max(fitting, key=lambda entry: [_same(entry, shown, each) for each in CASE[::-1]]).key)

    st.session_state[widget] = getattr(shown.spec, name)
    choices = [option for option in options(type(shown.spec), name) if option in measured]
    st.selectbox(
        label,
        choices,
        format_func=NAMES.__getitem__,
        key=widget,
        on_change=move,
        label_visibility="collapsed",
        width=175,
    )


def _labels(entries: list[Entry]) -> dict[str, str]:
    whose = "the host's" if read_only() else "yours"
    labels = {entry.key: _label(entry) + f" · {whose}" * (not entry.bundled) for entry in entries}
    uses = Counter(labels.values())
    return {key: f"{label} · {key[-6:]}" if uses[label] > 1 else label for key, label in labels.items()}


def describe_fully(entry: Entry) -> str:
    """With what its page has menus for, and an audit's secret columns."""
    facets = (NAMES[getattr(entry.spec, name)].lower() for name in FACETS.get(entry.spec.study, ()))
    secret = entry.provenance.origin.arguments.get("sensitive") if entry.provenance.origin else None
    return " · ".join([_label(entry), *facets, *([", ".join(secret)] if secret else [])])


@lru_cache(maxsize=20_000)
def _label(entry: Entry) -> str:
    """As plain text, since it may hold a file's name."""
    spec, own = entry.spec, not entry.bundled
    parts = [f"{spec.preset} run"]
    if isinstance(spec, SplitSpec):
        parts.append(f"width {spec.width}")
    if isinstance(spec, CliffSpec):
        parts = [model_name(spec.model), *([] if spec.is_own else [NAMES[spec.regime], *parts * own])]
    if isinstance(spec, UnlearnSpec):
        parts = [*["stand-in"] * (spec.dataset == "credit"), *["skewed"] * (spec.skew > 0), *parts * own]
    return " · ".join([provenance.title(entry), *parts])
