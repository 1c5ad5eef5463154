"""What the user has said about a table stands, and whatever the reading changes is named."""

import datetime
import json
from dataclasses import replace
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pytest

from core import LeaklabError, audit
from core.data.own import limits
from core.data.own.limits import File
from core.data.own.sheet import Reading, read_sheet
from core.reports.commands import repeat
from core.reports.report import report
from core.results import Origin

from .people import BRIEF_UNLEARNING, holding, notes_of, people, prepared

PEOPLE = people()


def drawn(*values):
    return np.random.default_rng(0).choice(np.array(values, object), len(PEOPLE))


def as_file(frame, kind="csv", **options):
    return File(
        f"staff.{kind}", frame.to_parquet() if kind == "parquet" else frame.to_csv(index=False, **options).encode()
    )


def secret_of(values, kind="csv", **reading):
    frame = PEOPLE[["diagnosis", "left"]].assign(secret=values)
    return read_sheet(frame if kind == "frame" else as_file(frame, kind), Reading(**reading)).field("secret")


def cells_of(field):
    return [None if np.isnan(code) else field.categories[int(code)] for code in field.values]


def test_codes_keep_their_zeros_and_give_away_only_what_the_embedding_holds(leaklab):
    """The embedding holds a code's length, which leaves two of four codes: (1/2 - 1/4) / (1 - 1/4) is a third."""
    codes = np.random.default_rng(0).choice(["042", "0042", "0414", "414"], 2000)
    people(2000).assign(secret=codes).to_csv("zeros.csv", index=False)
    settings = {"kinds": {"secret": "categorical"}, "strong_epochs": 3}
    result = audit("zeros.csv", "left", sensitive="secret", embeddings=holding(np.char.str_len(codes)), **settings)
    assert result.one("advantage", attribute="secret", attack="linear").value == pytest.approx(1 / 3, abs=0.1)
    assert "leading zeros" in leaklab("inspect zeros.csv")[1]


@pytest.mark.parametrize(
    "codes", [("042", "0042", "0414", "414"), ("1E3", "1000", "1e3", "1,000"), ("1.1", "1.10", "250.00", "V58")]
)
def test_a_kind_applies_to_the_cells_as_written(codes):
    assert cells_of(secret_of(drawn(*codes), kinds={"secret": "categorical"})) == list(drawn(*codes))


@pytest.mark.parametrize("signs", [("+", "-"), ("++", "+", "-", "+/-"), ("±", "–", "+")])
def test_a_dash_beside_a_plus_is_a_minus(signs):
    assert cells_of(secret_of(drawn(*signs))) == list(drawn(*signs))


@pytest.mark.parametrize("values", [("NA", "EU", "AS"), ("Null", "Smith", "Ng"), ("nil", "mild", "severe")])
def test_a_value_that_is_spelled_like_missing_is_named_and_can_be_kept(values):
    cells = drawn(*values)
    guessed, first = secret_of(cells), np.flatnonzero(cells == values[0])[0] + 2
    assert guessed.missing == (cells == values[0]).sum()
    assert f"'{values[0]}' counts as missing: rows {first}, " in guessed.remark
    for kept in (secret_of(cells, missing=[""]), secret_of(cells, "frame"), secret_of(cells, "parquet")):
        assert (cells_of(kept), kept.remark) == (list(cells), "")


def test_the_command_takes_the_spellings_of_missing_and_repeats_them(leaklab):
    PEOPLE.assign(secret=drawn("NA", "EU", "AS")).to_csv("regions.csv", index=False)
    _, out, error = leaklab("inspect regions.csv")
    assert ("'NA' counts as missing" in out, '--missing ""' in error) == (True, True)
    assert json.loads(leaklab('inspect regions.csv --missing "" --json')[1])["columns"][-1]["missing"] == 0
    result = audit("regions.csv", "left", missing="", id="salary", **BRIEF_UNLEARNING)
    assert "--id salary --missing ''" in repeat(result)
    assert json.loads(leaklab(repeat(result).removeprefix("leaklab ") + " --json")[1])[0]["key"] == result.key


def test_a_column_that_missing_leaves_constant_says_so():
    PEOPLE.assign(secret=drawn("NA", "EU")).to_csv("two.csv", index=False)
    with pytest.raises(LeaklabError, match=r"constant once 'NA' counts as missing.*--missing"):
        prepared("two.csv", known=["secret"])
    table = prepared("two.csv", sensitive=["secret"]).data.content
    assert set(table.columns[table.sensitive[0]].categories) == {"EU", "NA"}


@pytest.mark.parametrize("kind", ["csv", "frame"])
def test_a_number_can_stand_for_missing(kind):
    pay = np.where(PEOPLE.index % 50, PEOPLE.salary, -999)
    field = secret_of(pay, kind, missing=["-999"])
    np.testing.assert_array_equal(field.values, np.where(pay < 0, np.nan, pay))
    assert "-999" in field.remark


@pytest.mark.parametrize("kind", ["frame", "parquet"])
@pytest.mark.parametrize(
    "values",
    [("01002", "1002", "2"), ("a", "A", " a", "a.", ""), ("1/2/2020", "2/1/2020"), (2**53 + 1, 2**53 + 2, 2**62, None)],
)
def test_typed_text_and_large_integers_stay_as_they_are(kind, values):
    assert cells_of(secret_of(drawn(*values), kind)) == [cell if cell is None else str(cell) for cell in drawn(*values)]


def test_large_integers_in_a_text_file_keep_their_digits():
    assert secret_of(drawn(2**53 + 1, 2**53, 2**53 + 2)).categories == tuple(str(2**53 + step) for step in range(3))


def test_a_frames_categories_durations_decimals_and_days_keep_their_meaning():
    assert secret_of(pd.Categorical(drawn(10, 2, 33)), "frame").categories == ("2", "10", "33")
    np.testing.assert_array_equal(secret_of(pd.to_timedelta(PEOPLE.age, "min"), "parquet").values, PEOPLE.age * 60)
    np.testing.assert_array_equal(secret_of(PEOPLE.salary.astype(str).map(Decimal), "parquet").values, PEOPLE.salary)
    days = secret_of([datetime.date(1, 1, 1 + age % 9) for age in PEOPLE.age], "frame")
    np.testing.assert_array_equal(days.values, PEOPLE.age % 9 - 719_162)


def test_typed_text_is_read_as_dates_only_where_a_role_needs_that():
    frame = PEOPLE.astype({"joined": str})
    assert "joined" in prepared(frame).data.origin.ignored
    assert "set its kind to date" in notes_of(prepared(frame))
    named = prepared(frame, known=["joined"])
    assert named.spec == prepared(PEOPLE, known=["joined"]).spec
    assert "read as dates" in notes_of(named)


def test_columns_named_by_integers():
    frame = PEOPLE[["left", *PEOPLE.columns[:-1]]].set_axis(range(7), axis=1)
    result = audit(frame, 0, sensitive=np.int64(5), kinds={3: "ignored"}, forget="columns", **BRIEF_UNLEARNING)
    assert (result.spec.columns, result.provenance.origin.ignored) == (("5",), ("3",))


def test_a_column_is_found_by_its_own_label_before_a_like_one():
    table = prepared(PEOPLE.rename(columns={"diagnosis": "City"}), sensitive=["City"]).data.content
    assert table.columns[table.sensitive[0]].categories == ("Asthma", "Diabetes", "None")


def test_every_row_that_is_left_out_is_named(leaklab, folder):
    header, *rows = PEOPLE.assign(left=PEOPLE.left.mask(PEOPLE.index == 9)).to_csv(index=False).splitlines()
    lines = ["Staff", header, "years,EUR,EUR,,,,", *rows[:5], "", *rows[5:100], header, *rows[100:], "Total,1,,,,,"]
    (folder / "untidy.csv").write_text("\n".join(lines), encoding="utf-8")
    named = ["title: row 1.", "units: row 3.", "empty: row 9.", "header: row 105.", "notes: row 406."]
    inspected = leaklab("inspect untidy.csv")[2]
    reported = report([audit("untidy.csv", "left", **BRIEF_UNLEARNING)])
    assert all(each in inspected and each in reported for each in named)
    assert "1 row (row 14)" in reported
    assert "median: 10 in <code>balance</code>" in reported


def test_a_note_from_another_machine_holds_no_markup():
    origin = Origin(name="a", rows=1, usable=1, used=1, notes=["![x](y) <b> `![x](y)` `"])
    assert origin.notes == ("  x (y)  b  `![x](y)`  ",)


NOW = datetime.date.today().year


@pytest.mark.parametrize(
    "years",
    [
        [NOW - 71, NOW - 51, NOW - 25],
        [NOW - 95, NOW - 51, NOW - 25],
        range(NOW - 97, NOW - 70),
        range(NOW - 99, NOW + 1),
        [NOW - 80, NOW - 70, NOW - 5, NOW],
        [NOW + 1, NOW + 4],
        [NOW - 8, NOW, NOW + 9],
        range(NOW - 30, NOW + 31),
    ],
    ids=["births", "one very old", "the old", "all ages", "old and young", "expiry", "contracts", "mortgages"],
)
def test_two_digit_years_lie_in_the_past_unless_the_column_looks_ahead(years):
    field = secret_of(np.resize([f"25/03/{year % 100:02}" for year in years], len(PEOPLE)))
    assert {int(str(np.datetime64(int(day), "D"))[:4]) for day in field.values} == set(years)
    assert f"to {NOW + 50 * (max(years) > NOW)}" in field.remark
    assert not secret_of(PEOPLE.joined).remark


@pytest.mark.parametrize(
    ("first", "below", "rows"),
    [
        ("-,-", "7,a", 2),
        ("---,---", "a,b", 2),
        ("[-],–", "7,a", 2),
        ("kg,-", "7,-", 2),
        ("-,-", "-,-", 3),
        ("-,c", "7,a", 3),
        ("8,-", "7,a", 3),
    ],
)
def test_a_row_of_dashes_is_units_unless_they_are_values(first, below, rows):
    assert read_sheet(File("a.csv", f"x,y\n{first}\n{below}\n9,+\n".encode()), Reading()).rows == rows


@pytest.mark.parametrize(("zero", "point"), [("\u0660", "\u066b"), ("\u0966", "."), ("\uff10", "\uff0e")])
def test_digits_of_other_scripts_are_numbers_and_dates(zero, point):
    script = {ord("0") + digit: ord(zero) + digit for digit in range(10)} | {ord("."): point}
    for column in ("salary", "joined"):
        written = secret_of(PEOPLE[column].astype(str).str.translate(script))
        np.testing.assert_array_equal(written.values, secret_of(PEOPLE[column]).values)


def test_curly_and_straight_apostrophes_are_one_value_and_that_is_said():
    field = secret_of(drawn("Don't know", "Don't know", "Don\u2019t know", "Yes"))
    assert field.categories == ("Don't know", "Yes")
    assert "counts as that one" in field.remark


@pytest.mark.parametrize(
    ("values", "kind", "cause"),
    [
        ((b"\xff\xd8", b"\x89P"), "parquet", "binary data"),
        ((b"\x00\x01", b"\x02"), "frame", "binary data"),
        (({"a": 1}, {"a": 2}), "parquet", "lists or records"),
        (("a", "b", "a", "b"), "csv", "very long cell, of 200,000"),
    ],
)
def test_a_column_that_cannot_be_read_names_the_cause(folder, values, kind, cause):
    frame = PEOPLE.assign(secret=drawn(*values))
    if kind == "csv":
        frame.loc[3, "secret"] = "x" * 200_000
    if kind != "frame":
        (folder / "odd").write_bytes(as_file(frame, kind).content)
    source = frame if kind == "frame" else "odd"
    assert cause in notes_of(prepared(source))
    with pytest.raises(LeaklabError, match=cause):
        prepared(source, sensitive=["secret"])


@pytest.mark.parametrize("cell", [b"\xff\x00\x01", b"Os\x00lo"])
def test_binary_data_in_a_text_file_is_refused_wherever_it_stands(cell):
    with pytest.raises(LeaklabError, match="is not text in the encoding"):
        read_sheet(File("staff.csv", as_file(PEOPLE).content + b"1,2,3,,%b,None,No\n" % cell), Reading())


def test_rows_that_stray_quotes_swallow_are_named():
    rows = ["size,kind,n", *(f"{row},pipe,1" for row in range(30))]
    rows[5], rows[9] = '4,"pipe,1', '8,pipe",1'
    assert (
        "hold whole rows, in row 6" in read_sheet(File("a", "\n".join(rows).encode()), Reading()).field("kind").remark
    )


def test_a_formula_without_a_stored_value_is_named_and_a_duration_is_seconds():
    book = openpyxl.Workbook()
    book.active.append(["age", "left", "double", "wait"])
    for row, (age, left) in enumerate(zip(PEOPLE.age, PEOPLE.left, strict=True), start=2):
        book.active.append([age, left, f"=A{row}*2", datetime.timedelta(hours=age)])
    book.save("made.xlsx")
    with pytest.raises(LeaklabError, match="formula has no stored value in rows 2, 3, 4 and 397 more"):
        prepared("made.xlsx", sensitive=["double"])
    np.testing.assert_array_equal(prepared("made.xlsx").data.content.values[:, 1], PEOPLE.age * 3600)


@pytest.mark.parametrize("suffix", ["csv", "excel", "parquet"])
@pytest.mark.parametrize(("limit", "most"), [("MOST_ROWS", 250), ("MOST_CELLS", 250 * 7)])
def test_a_limit_counts_the_rows_of_data(monkeypatch, suffix, limit, most):
    monkeypatch.setattr(limits, limit, most)
    for rows in (250, 251):
        getattr(PEOPLE[:rows], f"to_{suffix}")(f"{rows}.xlsx", index=False)
    assert prepared("250.xlsx").data.origin.rows == 250
    with pytest.raises(LeaklabError, match="more than the limit"):
        prepared("251.xlsx")


def test_an_id_says_whose_row_it_is_and_is_no_feature():
    ids = pd.Series(["007", "7", "NA", None] * 100)
    PEOPLE.assign(patient=ids).to_csv("visits.csv", index=False)
    table = prepared("visits.csv", reading={"id": "patient"}).data.content
    assert table.people[:8].tolist() == [0, 1, 2, 3, 0, 1, 2, 4]
    assert "patient" not in [column.name for column in table.columns]


def test_an_ordinary_table_has_the_name_that_release_0_1_0_gave_it():
    def name(job):
        """An audit now adds the groups of its secrets, and the rest is read as it was."""
        return replace(job.data, content=replace(job.data.content, codes=None, groups=None)).name

    for source in ("people.csv", PEOPLE):
        assert name(prepared(source, known=["age"])) == "own-4a312906f5d61ba509a77dfc"
    embedded = prepared("people.csv", sensitive=["diagnosis"], embeddings=holding(PEOPLE.diagnosis))
    assert name(embedded) == "own-15a291bb92dbebc1a8a4a464"
