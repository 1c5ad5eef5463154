"""From a user's own data to a spec and its result. Every mistake in the input is found before anything runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..data.own import pictures, roles
from ..data.own.embeddings import Encoder, as_query, read_embeddings
from ..data.own.limits import MOST_USED_COLUMNS, File, read_file
from ..data.own.sheet import Reading, Sheet, read_sheet
from ..data.own.uploads import OwnData
from ..errors import LeaklabError
from ..specs import OWN, CliffSpec, Origin, Spec, SplitSpec, UnlearnSpec, make_spec, spec_type
from ..specs.audits import audit_settings
from ..work import Progress

UNNAMED = OWN + "0" * 24  # stands for the data until it is read
MOST_PASSES = 4  # times the preset's
Embeddings: TypeAlias = File | Path | np.ndarray | pd.DataFrame | Encoder


@dataclass(frozen=True)
class Question:
    """What a user asks of their data."""

    study: str
    target: str | None = None
    sensitive: Sequence[str] = ()
    known: Sequence[str] = ()
    embeddings: Embeddings | None = None
    defences: bool = False
    settings: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Order:
    spec: Spec
    data: OwnData


def order(source: Path | pd.DataFrame, question: Question, reading: Reading, progress: Progress) -> Order:
    if issubclass(spec_type(question.study), SplitSpec):
        if not isinstance(source, Path) or question.target or question.sensitive or question.known:
            raise LeaklabError(f"The study {question.study} takes a folder or a zip of images, and no columns.")
        return order_images(pictures.open_album(source), question, progress)
    progress.named("Reading the table")
    if isinstance(source, Path):
        return order_table(read_sheet(read_file(source), reading), question)
    return order_table(read_sheet(source, reading), question, source)


def order_images(album: pictures.Album, question: Question, progress: Progress) -> Order:
    settings = dict(question.settings)
    shown = settings.pop("records", 0)
    if not isinstance(shown, int) or not 0 <= shown <= 100:
        raise LeaklabError("The setting 'records' must be a whole number from 0 to 100.")
    spec = _spec(replace(question, settings=settings))
    assert isinstance(spec, SplitSpec)
    reading = progress.named("Reading the images")
    images = pictures.draw_images(album, spec.train_images, spec.test_images, spec.seed, shown, reading)
    count, used = len(album.pictures), len(images.y_train) + len(images.y_test)
    origin = Origin(name=album.name, rows=count, usable=count, used=used, classes=album.classes, shown=shown)
    return _named(_with_passes(spec, len(images.y_train), settings), OwnData(images, origin))


def _with_passes(spec: SplitSpec, images: int, given: Mapping[str, Any]) -> Spec:
    """Few images are passed over more often, or the networks would get too few steps to learn anything."""
    planned = {"rounds": spec.train_images, "decoder_epochs": spec.decoder_images}
    more = {name: getattr(spec, name) * min(max(count // images, 1), MOST_PASSES) for name, count in planned.items()}
    return spec.model_copy(update={name: passes for name, passes in more.items() if name not in given})


def order_table(sheet: Sheet, question: Question, frame: pd.DataFrame | None = None) -> Order:
    """`frame` is the table as a Python caller gave it."""
    if question.target is None:
        raise LeaklabError("Name the column that the model predicts as the target (--target).")
    spec, embeddings = _spec(question), question.embeddings
    if isinstance(spec, UnlearnSpec) and (question.known or embeddings is not None):
        raise LeaklabError("The study unlearn takes neither known columns nor embeddings.")
    hides = isinstance(spec, CliffSpec) or (isinstance(spec, UnlearnSpec) and spec.forget == "columns")
    secret = question.sensitive or getattr(spec, "columns", ())
    if secret and not hides:
        raise LeaklabError("The study unlearn takes secret columns only to forget them; set forget=columns.")
    cast = roles.cast(sheet, question.target, secret if hides else None, question.known)
    if embeddings is None and len(cast.features) > MOST_USED_COLUMNS:
        raise LeaklabError(f"{sheet.name} has more than the limit of {MOST_USED_COLUMNS} columns in use; ignore some.")
    assert isinstance(spec, CliffSpec | UnlearnSpec)
    rows, usable = roles.draw_rows(cast, spec.rows_needed, spec.seed)
    table = roles.make_table(cast, rows)
    if callable(embeddings):
        table = replace(table, encoder=as_query(embeddings, table.columns, frame))
        assert table.encoder
        table = replace(table, embeddings=table.encoder(table.values))  # which tell one encoder from another
    elif embeddings is not None:
        given = read_file(embeddings) if isinstance(embeddings, Path) else embeddings
        table = replace(table, embeddings=read_embeddings(given, sheet.rows)[rows])
    if isinstance(spec, UnlearnSpec):
        spec = _with_request(spec, cast, rows)
    origin = Origin(
        name=sheet.name if frame is None else "Your DataFrame",
        rows=sheet.rows,
        usable=usable,
        used=len(rows),
        chosen=hides and not secret,
        ignored=tuple(each.name for each in sheet.fields if each.kind == "ignored"),
        arguments=_arguments(cast, embeddings),
        in_python=frame is not None or not isinstance(embeddings, File | Path | None),
    )
    return _named(spec, OwnData(table, origin))


def _spec(question: Question) -> Spec:
    given, model = dict(question.settings), None
    if question.embeddings is not None and question.study == "cliff":
        model = "own-encoder" if callable(question.embeddings) else "own-embeddings"
    for name in given.keys() & {"dataset", "model" if model else ""}:
        raise LeaklabError(f"The setting {name!r} cannot be given, since it follows from what you audit.")
    if str(given.get("model")).startswith(OWN):
        raise LeaklabError("The setting 'model' cannot name embeddings of your own; give them (--embeddings).")
    usual = audit_settings(question.study, model, question.defences)
    return make_spec(question.study, usual | given | {"dataset": UNNAMED})


def _named(spec: Spec, data: OwnData) -> Order:
    return Order(spec.model_copy(update={"dataset": data.name}), data)


def _with_request(spec: UnlearnSpec, cast: roles.Cast, rows: np.ndarray) -> UnlearnSpec:
    """With the columns, and a group's value, as the table spells them."""
    if spec.forget == "columns":
        return spec.model_copy(update={"columns": tuple(sorted(each.name for each in cast.secret))})
    if spec.forget != "group":
        return spec
    if not spec.group_column:
        raise LeaklabError("A group needs the settings 'group_column' and 'group_value'.")
    name, value = roles.find_group(cast, rows, spec.group_column, spec.group_value)
    return spec.model_copy(update={"group_column": name, "group_value": value})


def _arguments(cast: roles.Cast, embeddings: Embeddings | None) -> dict[str, Any]:
    usual = vars(Reading())
    given = {
        "target": cast.target.name,
        "sensitive": [each.name for each in cast.secret],
        "known": [each.name for each in cast.known],
        "embeddings": embeddings.name if isinstance(embeddings, File | Path) else None,
    } | {name: value for name, value in vars(cast.sheet.reading).items() if value != usual[name]}
    return {name: value for name, value in given.items() if value}
