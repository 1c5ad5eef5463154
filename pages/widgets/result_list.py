"""This module draws stored results on the Runs page: listed, or two of them side by side."""

from collections.abc import Sequence

import streamlit as st

from core import LeaklabError, Result
from core.reports import comparison
from core.reports.naming import full_labels, run_of
from core.results.store import Entry, Store, usual_first
from core.runs import keeping
from core.studies import STUDIES, scene_of
from core.views.html import tag
from core.views.words import counted, duration

from . import controls
from .failure import failure
from .job_list import open_result
from .saving import downloads

A_PAGE = 8
TITLES = {name: study.title for name, study in STUDIES.items()}


def yours_first(entries: Sequence[Entry]) -> list[Entry]:
    yours = sorted((each for each in entries if not each.bundled), key=lambda each: each.provenance.created)
    return yours[::-1] + usual_first([each for each in entries if each.bundled])


def browse(store: Store) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        bundled = controls.switch("Whose", {False: "Yours", True: "Bundled"}, "whose", label_visibility="collapsed")
        study = controls.switch("Study", {"": "All"} | TITLES, "study", label_visibility="collapsed")
        entries = [each for each in yours_first(store.find(study or None)) if each.bundled == bundled]
        st.caption(counted(len(entries), "result"))
    if not entries:
        st.markdown("None yet. Audit a file of yours, or open *Run it yourself* at the end of a study's page.")
        st.page_link("your_data.py", label="**Your data**", icon=":material/upload_file:")
        return
    starts, listing = range(0, len(entries), A_PAGE), st.container()
    page = st.pagination(len(starts), key=f"page-{bundled}-{study}") if len(starts) > 1 else 1
    with listing:
        lines(entries, slice(starts[page - 1], starts[page - 1] + A_PAGE))


def lines(entries: Sequence[Entry], shown: slice = slice(None)) -> None:
    labels = full_labels([run_of(entry) for entry in entries])
    for entry in entries[shown]:
        with st.container(border=True, horizontal=True, vertical_alignment="center", key=f"result-{entry.key}"):
            _line(entry, labels[entry.key])


def _line(entry: Entry, label: str) -> None:
    made, key, study = entry.provenance, entry.key, STUDIES[entry.spec.study]
    about = tag("small", "", f"{study.title} · {made.created[:10]} · took {duration(made.seconds)} · {key}")
    st.html(tag("div", "ll-run", tag("b", "", label), about))
    if st.button("Open", key=f"open-{key}"):
        open_result(entry.spec.study, key)
    menu = st.popover("Save", key=f"save-{key}", on_change="rerun")
    if menu.open:
        with menu:
            if result := _loaded(entry):
                downloads(result)
    if not entry.bundled and st.button("Delete", key=f"delete-{key}", type="tertiary", icon=":material/delete:"):
        st.dialog("Delete this result?")(_confirm)(entry, label)


def _confirm(entry: Entry, label: str) -> None:
    st.text(label)
    upload = "Any data that was uploaded for it goes too, unless another job or result is of it. "
    st.markdown(f"{upload if entry.spec.is_own else ''}This cannot be undone.")
    if st.button("Delete for good", type="primary"):
        try:
            keeping.delete_result(entry.key)
        except LeaklabError as error:
            failure("It was not deleted.", error)
        else:
            st.rerun()


def _loaded(entry: Entry) -> Result | None:
    try:
        return entry.load()
    except LeaklabError as error:
        failure("This result cannot be opened.", error)
        return None


def compare(store: Store) -> None:
    study = controls.switch("Study", TITLES, "of", label_visibility="collapsed")
    entries = {entry.key: entry for entry in yours_first(store.find(study))}
    if len(entries) < 2:
        st.markdown("This study has fewer than two results. *Run it yourself*, on its page, makes another.")
        return
    pair, names = [], full_labels([run_of(entry) for entry in entries.values()])
    for index, (side, column) in enumerate(zip("AB", st.columns(2, border=True), strict=True)):
        with column:
            key = st.selectbox(f"Result {side}", list(entries), index, names.__getitem__, key=f"{study}-{side}")
            if result := _loaded(entries[key]):
                st.markdown(scene_of(result).summary().finding[0])
                st.caption(scene_of(result).heading())
                pair.append(result)
    if len(pair) == 2:
        _differences(*pair)


def _differences(first: Result, second: Result) -> None:
    settings, scores = st.columns([2, 3], gap="large")
    with settings.card("Settings that differ", border=False):
        table = comparison.settings_that_differ(first, second)
        st.html(table) if table else st.markdown("None.")
    with scores.card("Scores", border=False) as card:
        if metrics := comparison.shared_metrics(first, second):
            metric = card.header_extras.selectbox("Metric", metrics, label_visibility="collapsed", width=220)
            st.html(comparison.scores(first, second, metric))
        else:
            st.markdown("These two measured nothing alike.")
