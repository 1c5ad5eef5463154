"""This module decides which result a page shows. The choice is the URL's `result`."""

import streamlit as st

from core.reports import naming
from core.results.store import Entry, first_whole, usual_first
from core.spec import options
from core.studies import STUDIES

from .access import read_only, visible_store


def available(study: str) -> list[Entry]:
    return usual_first(visible_store().find(study))


def show(study: str, key: str) -> None:
    st.session_state[f"shown-{study}"] = key
    if st.query_params.get("result") != key:
        st.query_params["result"] = key


def chosen(study: str, entries: list[Entry]) -> Entry | None:
    """Return the result that was asked for or, failing that, the first one that is whole."""
    wanted = st.query_params.get("result") or st.session_state.get(f"shown-{study}")
    if entry := first_whole([entry for entry in entries if entry.key == wanted]):
        show(study, entry.key)
    return entry or first_whole(entries)


def menus(shown: Entry, entries: list[Entry]) -> None:
    study, facets = shown.spec.study, STUDIES[shown.spec.study].menus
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
    """Draw a menu that leads to the result most like the one on show, changing the table before another menu."""
    widget, measured = f"facet-{name}", {getattr(entry.spec, name) for entry in entries}

    def move() -> None:
        fitting = (entry for entry in entries if getattr(entry.spec, name) == st.session_state[widget])
        show(
            shown.spec.study,
            max(fitting, key=lambda entry: [_same(entry, shown, each) for each in shown.spec.case[::-1]]).key,
        )

    st.session_state[widget] = getattr(shown.spec, name)
    choices = [option for option in options(type(shown.spec), name) if option in measured]
    st.selectbox(
        label,
        choices,
        format_func=STUDIES[shown.spec.study].titles.__getitem__,
        key=widget,
        on_change=move,
        label_visibility="collapsed",
        width=175,
    )


def _labels(entries: list[Entry]) -> dict[str, str]:
    whose = "the host's" if read_only() else "yours"
    labels = {
        entry.key: naming.label(entry) if entry.bundled else f"{naming.label(entry)} · {whose}" for entry in entries
    }
    return naming.told_apart(labels, entries)
