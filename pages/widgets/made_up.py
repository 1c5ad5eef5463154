"""On the owner's dashboard a visitor makes up a person, and the real model and attack answer. Nothing is stored."""

from typing import TYPE_CHECKING

import streamlit as st

from core import LeaklabError
from core.cliff import made_up
from core.views.words import counted

from .failure import failure
from .stage import Stage

if TYPE_CHECKING:
    from core.data.tables import Column


def try_a_person(stage: Stage) -> None:
    result, person, k = stage.result, stage.at.get("person", 0), stage.at["k"]
    record, asking, answering = result.details["records"][person], *st.columns(2, gap="large")
    start, columns = record["known"] | record["hidden"], made_up.columns(result)
    with asking.form(f"made-up-{result.key}-{person}", border=False):
        st.caption(f"Change person {person + 1}, or make up somebody new. The row's other cells stay as they are.")
        sides, known = st.columns(2), len(record["known"])
        sides[0].markdown("**Everyday facts**")
        sides[1].markdown("**Secrets**")
        cells = {}
        for index, column in enumerate(columns):
            with sides[index >= known]:
                cells[column.name] = _cell(column, start[column.name])
        sent = st.form_submit_button("Share this person's numbers", type="primary")
    with answering:
        st.caption(
            f"The real model embeds the row, and our attack reads it, knowing {counted(k, 'fact')}. Nothing is stored."
        )
        if sent:
            try:
                with st.spinner("Opening the model"):
                    st.html(made_up.attacked(result, person, cells, k))
            except LeaklabError as error:
                failure("The model cannot answer.", error)


def _cell(column: "Column", shown: str) -> float:
    label = column.name[0].upper() + column.name[1:]
    if column.categories:
        return column.categories.index(st.selectbox(label, column.categories, column.categories.index(shown)))
    start = min(column.high, max(column.low, float(shown.replace(",", ""))))
    return st.number_input(label, column.low, column.high, start, 1.0, "%.0f" if column.whole else "%.1f")
