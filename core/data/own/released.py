"""This module turns a user's sheet and its embeddings into the table that an audit of embeddings runs on.

Every released vector can be drawn, whether or not its row has a target. The table has a row for each vector drawn, so
a row of the sheet comes once for each of its chunks.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import fisher_exact

from ...base.errors import LeaklabError
from ...results.provenance import Fact
from ..groups import Secrets
from ..tables import FEWEST_ROWS, Table
from ..transform import unpacked
from .alignment import Match
from .audited import check_columns, origin_of
from .encoder import Encoder
from .fields import Field
from .limits import MOST_NUMBERS
from .packing import UNPACKED, are_packed
from .remarks import rows_named
from .repeats import FEWEST_PEOPLE, Twins, repeat_notes
from .roles import ColumnRoles, make_table, outcome_of, people_of
from .sampling import GROWTH, Budget, draw_people
from .secrets import secrets_in
from .uploads import OwnData

TELLING, LUCK = 0.05, 0.001  # Null vectors tell a secret if two shares of them differ by this much, beyond this luck.
UNLIKE = 0.1  # An encoder did not make embeddings from which it differs by this share of their variance.
MOST_EACH = 40  # A file's sample has room for this many vectors for each person, on average.


@dataclass(frozen=True)
class Drawn:
    data: OwnData
    rows: np.ndarray  # For each of the table's rows, these are the number of the sheet's row
    vectors: np.ndarray  # and, with a file of embeddings, the number of its vector.


def from_file(roles: ColumnRoles, matched: Match, most_people: int, seed: int) -> Drawn:
    given, (rows, vectors) = matched.embeddings, _pairs(matched)
    twins = Twins.among(people_of(roles.sheet, rows), matched.fingerprints[vectors])
    packed = are_packed(given.vectors[vectors[:2000]])
    width = given.width * (8 if packed else 1)
    _check_numbers(min(most_people, len(rows)), width)
    room = max(most_people, min(MOST_EACH * most_people, MOST_NUMBERS // 2 // width))
    data, chosen = _draw(roles, rows, twins.people, Budget(most_people, room, MOST_NUMBERS // width), seed)
    numbers, shared = given.vectors[vectors[chosen]], pd.factorize(vectors[chosen])[0]
    table = _table(data, embeddings=unpacked(numbers) if packed else numbers)
    others = [each for each in (*roles.features, roles.target) if each and each not in roles.secret]
    facts: dict[Fact, bool] = {"rows": matched.by_id, "people": not twins.may_be_strangers(rows, roles.secret, others)}
    facts["nulls"] = not absence_tells(roles.secret, matched.own < 0)
    changes = {
        "arguments": data.origin.arguments | ({"embeddings": given.name} if given.sha256 else {}),
        "in_python": data.origin.in_python or not given.sha256,
        "matching": (*matched.notes, *twins.notes, *[UNPACKED] * packed),
        "embeddings_hash": given.digest,
        "embeddings_sha256": given.sha256,
    }
    table = replace(table, shared=shared if shared.max() + 1 < len(shared) else None)
    return Drawn(OwnData(table, data.origin.changed(**changes).having(facts)), rows[chosen], vectors[chosen])


def from_function(
    roles: ColumnRoles, function: Callable[..., Any], texts: Sequence[Field], most_rows: int, seed: int
) -> Drawn:
    """Draw the rows and embed them. The function's answers are tied to the rows only by their order."""
    drawn = _of_rows(roles, most_rows, seed, {"people": True, "nulls": True})
    encoder = Encoder(function, roles.sheet, roles.features, texts, drawn.rows, _table(drawn.data).values)
    vectors = encoder.of_real_rows()
    _check_numbers(*vectors.shape)
    origin = drawn.data.origin.changed(in_python=True)
    return replace(drawn, data=OwnData(_table(drawn.data, encoder=encoder, embeddings=vectors), origin))


def with_encoder(drawn: Drawn, roles: ColumnRoles, function: Callable[..., Any], texts: Sequence[Field]) -> Drawn:
    """Add the function that made a file's embeddings, once it is shown to give them again."""
    table = _table(drawn.data)
    assert table.embeddings is not None
    encoder = Encoder(function, roles.sheet, roles.features, texts, drawn.rows, table.values)
    again, centre = encoder.of_real_rows(), table.embeddings.mean(axis=0)
    if (
        again.shape != table.embeddings.shape
        or np.square(again - table.embeddings).sum() > UNLIKE * np.square(table.embeddings - centre).sum()
    ):
        raise LeaklabError(
            "The encoder does not give these embeddings for these rows; pass the function that made them."
        )
    return replace(drawn, data=OwnData(replace(table, encoder=encoder), drawn.data.origin.changed(in_python=True)))


def for_model(roles: ColumnRoles, most_rows: int, seed: int) -> Drawn:
    """Draw the rows that a model of ours is to embed."""
    check_columns(roles)
    return _of_rows(roles, most_rows, seed, {"rows": True, "people": True, "nulls": True})


def _of_rows(roles: ColumnRoles, most_rows: int, seed: int, facts: dict[Fact, bool]) -> Drawn:
    rows = np.arange(roles.sheet.rows)
    data, chosen = _draw(
        roles, rows, people_of(roles.sheet, rows), Budget(most_rows, most_rows, GROWTH * most_rows), seed
    )
    return Drawn(replace(data, origin=data.origin.having(facts)), chosen, chosen)


def absence_tells(secret: Sequence[Field], absent: np.ndarray) -> bool:
    """Tell whether the holders of some value lack a vector more or less often than others, which a recipient sees."""
    if not absent.any():
        return False
    secrets = secrets_in(secret, np.arange(len(absent)))
    for codes, groups in zip(secrets.codes.T, secrets.groups, strict=True):
        lacking, scored = absent[codes >= 0], codes[codes >= 0]
        for held in (group.holds(scored) for group in groups if group.kind != "narrow" or group.side):
            if held.any() and not held.all() and abs(lacking[held].mean() - lacking[~held].mean()) > TELLING:
                counts = [[(each & lacking).sum(), (each & ~lacking).sum()] for each in (held, ~held)]
                if fisher_exact(counts).pvalue < LUCK / len(groups):
                    return True
    return False


def _pairs(matched: Match) -> tuple[np.ndarray, np.ndarray]:
    """Pair every row that has a vector with it, and every other vector with a row of its person's."""
    rows = np.flatnonzero(matched.own >= 0)
    further = np.setdiff1d(np.flatnonzero(matched.owners >= 0), matched.own)
    rows, vectors = np.concatenate([rows, matched.owners[further]]), np.concatenate([matched.own[rows], further])
    order = np.argsort(rows, kind="stable")
    return rows[order], vectors[order]


def _draw(
    roles: ColumnRoles, rows: np.ndarray, people: np.ndarray, budget: Budget, seed: int
) -> tuple[OwnData, np.ndarray]:
    """Return the table, and the places among `rows` that it holds."""
    sheet, (usable, places) = roles.sheet, np.unique(rows, return_inverse=True)
    if len(usable) < FEWEST_ROWS:
        raise LeaklabError(f"{sheet.name} has too few rows: {len(usable)}, and {FEWEST_ROWS} are needed.")
    if (count := people.max() + 1) < FEWEST_PEOPLE:
        raise LeaklabError(f"The id column names too few people: {count}, and {FEWEST_PEOPLE} are needed.")
    secrets = secrets_in(roles.secret, usable).only(places)
    sample = draw_people(people, secrets, outcome_of(roles.target, rows)[0], budget, seed)
    table = _with_secrets(make_table(roles, rows[sample.rows]), roles, rows[sample.rows], secrets.only(sample.rows))
    if table.people is not None or count < len(people):
        table = replace(table, people=pd.factorize(people[sample.rows])[0].astype(np.int64))
    origin = origin_of(roles, np.unique(rows[sample.rows]), usable, table)
    changes = {"added": sample.added, "lacking": "", "notes": (*repeat_notes(sheet), *origin.notes)}
    if len(usable) < sheet.rows:
        changes["unembedded"] = rows_named(np.delete(sheet.lines, usable))
    return OwnData(table, origin.changed(**changes).having({"whole people": sample.whole})), sample.rows


def _with_secrets(table: Table, roles: ColumnRoles, rows: np.ndarray, secrets: Secrets) -> Table:
    """Add the groups, and mark each secret number that is blank by a value next to the median, which no cell has."""
    columns, values = list(table.columns), table.values.copy()
    for place, field in zip(table.sensitive, roles.secret, strict=True):
        if field.kind != "categorical" and (blank := np.isnan(field.values[rows])).any():
            values[blank, place] = marker = float(np.nextafter(values[blank, place][0], np.inf))
            columns[place] = replace(columns[place], blank=marker)
    return replace(table, columns=tuple(columns), values=values, codes=secrets.codes, groups=secrets.groups)


def _table(data: OwnData, **changes: Any) -> Table:
    assert isinstance(data.content, Table)
    return replace(data.content, **changes)


def _check_numbers(rows: int, width: int) -> None:
    if rows * width > MOST_NUMBERS:
        raise LeaklabError(
            f"An audit holds at most {MOST_NUMBERS:,} numbers, which is {MOST_NUMBERS // width:,} embeddings of this "
            "width; lower 'reference_rows' or 'target_rows'."
        )
