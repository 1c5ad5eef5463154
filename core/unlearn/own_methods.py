"""This module checks the unlearning methods that a user passes to `run`."""

import re
from collections.abc import Mapping
from typing import Any

from ..base.errors import LeaklabError
from .parts import BASELINES, METHODS, OWN_MODEL
from .spec import UNTUNED, UnlearnSpec

NAME = re.compile(r"[^\W_][\w .-]{0,39}")


def check_methods(spec: UnlearnSpec, methods: Mapping[str, Any]) -> None:
    if spec.model in ("forest", OWN_MODEL):
        raise LeaklabError("A method of your own gets a torch model, so the setting 'model' must be logistic or mlp.")
    for name, function in methods.items():
        if not isinstance(name, str) or not NAME.fullmatch(name) or name.startswith(UNTUNED):
            raise LeaklabError(f"A method cannot be called {name!r}; use up to 40 letters, digits, spaces and dashes.")
        if name in METHODS or name in BASELINES:
            raise LeaklabError(f"Leaklab has a method called {name!r} already; give yours another name.")
        if not callable(function):
            raise LeaklabError(f"The method {name!r} must be a function of a model and its data.")
