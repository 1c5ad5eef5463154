"""This module tells the class of each image from the folders that it lies in."""

import re
from collections import Counter
from collections.abc import Sequence

from ...base.errors import LeaklabError
from .remarks import Unclear

Parts = tuple[str, ...]  # of an image's path, with its own name last
LEVELS = ("outer", "inner")
SPLIT = re.compile(r"(?<![a-z])(train|test|val|dev|eval|pred|holdout)(?:ing|id|idation|uation)?(?:set|data)?(?![a-z])")
NEARLY_ALL = 0.9


def find_classes(name: str, paths: Sequence[Parts], level: str | None) -> list[str]:
    """Return the outermost folder in which the paths differ, or with `level` inner, the one that holds each image."""
    folders = [tuple(part.strip().casefold() for part in parts[:-1]) for parts in paths]
    depths = [depth for depth in range(max(map(len, folders))) if len(_names(folders, depth)) > 1]
    dividing = [depth for depth in depths if not _are_splits({_split_word(each) for each in _names(paths, depth, 1)})]
    depths = dividing or (depths if level else [])
    if not depths:
        raise LeaklabError(
            f"{name} needs two or more subfolders, one for each class, beyond any for training and test."
        )
    _check_strays(name, [parts for parts, each in zip(paths, folders, strict=True) if len(each) <= depths[0]])
    outer, inner = [each[depths[0]] for each in folders], [each[-1] for each in folders]
    if level is None and len(depths) > 1 and _could_be_classes(inner, outer):
        cause = f"{name} has folders within folders, and either could be the classes"
        raise Unclear(cause, "set 'classes' (--classes) to outer or inner", "classes", LEVELS)
    return inner if level == "inner" else outer


def _names(paths: Sequence[Parts], depth: int, beyond: int = 0) -> set[str]:
    return {parts[depth] for parts in paths if len(parts) > depth + beyond}


def _split_word(folder: str) -> str | None:
    found = SPLIT.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", folder).lower())
    return found[1] if found else None


def _are_splits(words: set[str | None]) -> bool:
    """Freight trains and passenger trains are classes, so the words must differ."""
    return None not in words and len(words) > 1


def _check_strays(name: str, strays: Sequence[Parts]) -> None:
    if strays:
        others = f", like {len(strays) - 1:,} more," if len(strays) > 1 else ""
        raise LeaklabError(f"{'/'.join(strays[0])} in {name}{others} lies in no class's folder; move or remove it.")


def _could_be_classes(inner: Sequence[str], outer: Sequence[str]) -> bool:
    """Inner folders could be, if several come again under another outer one, or if one outer holds nearly all."""
    places = Counter(name for name, _ in set(zip(inner, outer, strict=True)))
    repeated = sum(count > 1 for count in places.values())
    return repeated > 1 or Counter(outer).most_common(1)[0][1] > NEARLY_ALL * len(outer)
