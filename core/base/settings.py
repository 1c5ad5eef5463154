"""This module turns what people type into a spec, or into one sentence about what is wrong."""

import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from .errors import LeaklabError, unknown
from .spec import Spec

S = TypeVar("S", bound=Spec)


def validate(kind: type[S], settings: Mapping[str, Any]) -> S:
    for name in settings:
        if name not in kind.model_fields:
            raise unknown(f"{kind.study} setting", name, kind.model_fields)
    try:
        return kind.model_validate(dict(settings))
    except ValidationError as error:
        problem = error.errors()[0]
        reason = problem["msg"].removeprefix("Value error, ")
        if not problem["loc"]:
            raise LeaklabError(f"The setting {reason}.") from error
        reason = reason[0].lower() + reason[1:]
        raise LeaklabError(f"The setting {problem['loc'][0]!r} cannot be {problem['input']!r}: {reason}.") from error


def parse_settings(pairs: Iterable[str]) -> dict[str, Any]:
    """Read KEY=VALUE pairs. A value is TOML, or else a bare word or a list with commas and no brackets."""
    settings = {}
    for pair in pairs:
        name, equals, text = pair.partition("=")
        if not equals:
            raise LeaklabError(f"The setting {pair!r} needs a value, as in {pair}=VALUE.")
        settings[name.strip()] = _parse_value(text.strip())
    return settings


def _parse_value(text: str) -> Any:
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        if "," in text or text.startswith("["):
            return [_parse_value(item.strip()) for item in text.strip("[]").split(",") if item.strip()]
        return text


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise LeaklabError(f"{path} cannot be read: {error.strerror}.") from error
    except ValueError as error:
        raise LeaklabError(f"{path} is not TOML in UTF-8: {error}.") from error
