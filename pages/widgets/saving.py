"""This module offers a result as files to take away. None holds a user's records unless they tick the box."""

import json
from collections.abc import Callable

import streamlit as st

from core import Result
from core.results.result import to_csv
from core.runs.keeping import export_result
from core.studies import holds_records, scene_of, without_records


def downloads(result: Result, lead: bool = False) -> None:
    """With `lead`, the report is the page's main action."""
    records = holds_records(result) and st.checkbox(
        "Include my records in the report and the export", key=f"records-{result.key}"
    )

    def report() -> str:
        from core.reports.report import report  # whose imports a page's first chart does without

        return report([result], records)

    def button(label: str, suffix: str, content: Callable[[], str | bytes], about: str, main: bool = False) -> None:
        name = f"{result.key}.{suffix}"
        st.download_button(
            label,
            content,
            name,
            key=name,
            help=about,
            on_click="ignore",
            type="primary" if main else "secondary",
            icon=":material/download:",
        )

    with st.container(horizontal=True):
        button("Report", "html", report, "One HTML file that opens offline and prints.", lead)
        button("CSV", "csv", result.to_csv, "Every number.")
        button("JSON", "json", lambda: json.dumps(without_records(result).to_json()), "Every number and setting.")
        if people := scene_of(result).per_person():
            about = "What happened to each person, by the number of their row. Keep it as you keep the table."
            button("Each person's risk", "risks.csv", lambda: to_csv(people), about)
        button("Export", "zip", lambda: export_result(result, records), "The result, for another Leaklab to import.")
