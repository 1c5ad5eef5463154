"""A form for a spec, derived from its fields."""

from typing import Any

import streamlit as st

from core.answers.words import NAMES, setting_text
from core.data.catalogue import DATASETS
from core.data.models import MODELS
from core.specs import CASE, PRESETS, Spec, make_spec, options, parse_settings, spec_type

MAIN = (*CASE, "seed")
ACROSS = 5


def spec_form(study: str) -> Spec:
    """Raises `LeaklabError` while a setting is wrong."""
    schema = spec_type(study).model_json_schema()["properties"]
    main = [name for name in MAIN if name in schema and "const" not in schema[name]]
    first, *others, last = st.columns(len(main) + 2, vertical_alignment="bottom")
    preset = first.selectbox("Size", PRESETS, key=f"{study}-preset", help=schema["preset"]["description"])
    plain = make_spec(study, {"preset": preset})
    places = dict(zip(main, others, strict=True))
    if last.toggle("All settings", key=f"{study}-all"):
        names = [name for name, field in schema.items() if name not in (*MAIN, "preset") and "const" not in field]
        for start in range(0, len(names), ACROSS):
            places |= dict(zip(names[start : start + ACROSS], st.columns(ACROSS), strict=False))
    chosen: dict[str, Any] = {"preset": preset}
    for name, place in places.items():
        with place:
            named = {"enum": options(type(plain), name)} if name in CASE else {}
            chosen[name] = _field(name, schema[name] | named, getattr(plain, name), f"{study}-{preset}-{name}")
    return make_spec(study, chosen)


def _field(name: str, field: dict[str, Any], start: Any, key: str) -> Any:
    label = name.capitalize() if name in MAIN else f"`{name}`"
    shared: dict[str, Any] = {"key": key, "help": field["description"]}
    if "enum" in field:
        return st.selectbox(label, field["enum"], field["enum"].index(start), _title, **shared)
    if field["type"] == "boolean":
        return st.checkbox(label, start, **shared)
    if field["type"] == "integer":
        return st.number_input(label, field.get("minimum"), value=start, step=field.get("multipleOf", 1), **shared)
    typed = st.text_input(label, setting_text(start), **shared)
    if field["type"] == "string":
        return typed.strip()
    return parse_settings([f"{name}={typed if typed.strip() else '[]'}"])[name]


def _title(option: str) -> str:
    named = DATASETS.get(option) or MODELS.get(option)
    return named.title if named else NAMES.get(option, option)
