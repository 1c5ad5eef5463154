"""This module decides which result a page shows. The choice is the URL's `result`."""

import streamlit as st

from core.base.spec import options
from core.reports import naming
from core.results.store import SUPERSEDED, Entry, first_whole, usual_first
from core.studies import STUDIES, open_store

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
    if wanted and not any(entry.key == wanted for entry in entries):
        entries = [*entries, *open_store([SUPERSEDED]).find(study)]
    if entry := first_whole([entry for entry in entries if entry.key == wanted]):
        show(study, entry.key)
    return entry or first_whole(entries)


def explain_choice(study: str, shown: Entry | None, entries: list[Entry]) -> None:
    """Say so if the result that was asked for is missing, or if a newer result has replaced it."""
    wanted = st.query_params.get("result")
    if wanted and (shown is None or wanted != shown.key):
        del st.query_params["result"]
        st.session_state.pop(f"shown-{study}", None)
        instead = " This page shows its usual result instead." if shown else ""
        st.warning(f"The result in that link is not here. It may have been deleted, or be on another machine.{instead}")
    elif st.session_state.pop("substituted", False):
        st.info(
            "No result differs from the last in that alone, so this is the nearest. *Run it yourself* makes others."
        )
    elif shown and shown.path.parent == SUPERSEDED:
        alike = [*shown.spec.case, *(name for name in shown.spec.subject if name not in shown.spec.case)]
        bundled = [entry for entry in entries if entry.bundled]
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            st.markdown(":material/history: This result is from an earlier release, and has been computed anew.")
            if successor := max(bundled, key=lambda entry: [_same(entry, shown, name) for name in alike], default=None):
                st.button("Show the new result", on_click=show, args=(study, successor.key))


def menus(shown: Entry, entries: list[Entry]) -> None:
    entries = entries if shown.key in (entry.key for entry in entries) else [*entries, shown]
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
    """Draw a menu that leads to the result most like the one on show. It keeps the table if it can."""
    widget, measured = f"facet-{name}", {getattr(entry.spec, name) for entry in entries}

    def move() -> None:
        fitting = (entry for entry in entries if getattr(entry.spec, name) == st.session_state[widget])
        nearest = max(fitting, key=lambda entry: [_same(entry, shown, each) for each in shown.spec.case])
        show(shown.spec.study, nearest.key)
        st.session_state["substituted"] = not all(_same(nearest, shown, each) for each in {*shown.spec.case} - {name})

    st.session_state[widget] = getattr(shown.spec, name)
    offered = options(type(shown.spec), name)  # A user's own data may have another value.
    choices = [option for option in offered if option in measured] + sorted(measured - set(offered))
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
