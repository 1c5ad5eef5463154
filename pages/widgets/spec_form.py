"""This module draws a form for a spec, derived from its fields."""

from functools import partial
from typing import Any

import streamlit as st

from core.data.catalogue import DATASETS
from core.settings import parse_settings
from core.spec import PRESETS, Spec, options
from core.studies import STUDIES, make_spec
from core.views.words import setting_text

ACROSS = 5


def spec_form(study: str) -> Spec:
    """Draw the form, and raise `LeaklabError` while a setting is wrong."""
    kind = STUDIES[study].spec
    schema = kind.model_json_schema()["properties"]
    main = [name for name in (*kind.case, "seed") if "const" not in schema[name]]
    first, *others, last = st.columns(len(main) + 2, vertical_alignment="bottom")
    preset = first.selectbox("Size", PRESETS, key=f"{study}-preset", help=schema["preset"]["description"])
    plain = make_spec(study, {"preset": preset})
    places = dict(zip(main, others, strict=True))
    if last.toggle("All settings", key=f"{study}-all"):
        names = [name for name, field in schema.items() if name not in (*main, "preset") and "const" not in field]
        for start in range(0, len(names), ACROSS):
            places |= dict(zip(names[start : start + ACROSS], st.columns(ACROSS), strict=False))
    chosen: dict[str, Any] = {"preset": preset}
    for name, place in places.items():
        with place:
            named = {"enum": options(kind, name)} if name in kind.case else {}
            label = name.capitalize() if name in main else f"`{name}`"
            chosen[name] = _field(label, name, schema[name] | named, plain)
    return make_spec(study, chosen)


def _field(label: str, name: str, field: dict[str, Any], plain: Spec) -> Any:
    start = getattr(plain, name)
    shared: dict[str, Any] = {"key": f"{plain.study}-{plain.preset}-{name}", "help": field["description"]}
    if "enum" in field:
        return st.selectbox(label, field["enum"], field["enum"].index(start), partial(_title, plain.study), **shared)
    if field["type"] == "boolean":
        return st.checkbox(label, start, **shared)
    if field["type"] == "integer":
        return st.number_input(label, field.get("minimum"), value=start, step=field.get("multipleOf", 1), **shared)
    typed = st.text_input(label, setting_text(start), **shared)
    if field["type"] == "string":
        return typed.strip()
    return parse_settings([f"{name}={typed if typed.strip() else '[]'}"])[name]


def _title(study: str, option: str) -> str:
    return DATASETS[option].title if option in DATASETS else STUDIES[study].titles.get(option, option)
