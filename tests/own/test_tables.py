"""A table as people save it is the clean table. A spec names all that its study is given: one spec, one result."""

import csv
import gzip
import io
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import LeaklabError, audit
from core.base.progress import Progress
from core.cliff.own import prepare
from core.contract.auditing import Question
from core.data.own.limits import File
from core.data.own.sheet import Reading, read_sheet

from .people import BRIEF, people

CLEAN = people()


def text(frame=CLEAN, **options):
    return frame.to_csv(**{"index": False} | options)


def spelled(**columns):
    cells = {name: CLEAN[name].astype(object).map(spell, na_action="ignore") for name, spell in columns.items()}
    return CLEAN.assign(**cells)


def dated(form):
    return text(spelled(joined=lambda day: day.strftime(form)))


def some(column, change):
    return CLEAN.assign(**{column: CLEAN[column].where(CLEAN.index % 3 > 0, change(CLEAN[column].str))})


def binary(write):
    content = io.BytesIO()
    write(content)
    return content.getvalue()


def workbook(content):
    with pd.ExcelWriter(content) as book:
        pd.DataFrame({"About": ["Exported from the staff system"]}).to_excel(book, sheet_name="Notes", index=False)
        CLEAN.to_excel(book, sheet_name="Staff", index=False, startrow=3, startcol=1)
        book.sheets["Staff"]["B1"] = "Staff, as of June"


def european(number):
    return f"{number:,.2f}".translate(str.maketrans(",.", ".,"))


FORMS = {
    "tabs": lambda: text(sep="\t"),
    "semicolons": lambda: text(sep=";"),
    "bars": lambda: text(sep="|"),
    "Excel's line that names the separator": lambda: "sep=;\n" + text(sep=";"),
    "every cell quoted": lambda: text(quoting=csv.QUOTE_ALL),
    "Windows line ends": lambda: text(lineterminator="\r\n"),
    "old Mac line ends": lambda: text(lineterminator="\r"),
    "byte-order mark": lambda: "\ufeff" + text(),
    "gzip": lambda: gzip.compress(text().encode()),
    "gzipped tabs": lambda: gzip.compress(text(sep="\t").encode()),
    "Excel": lambda: binary(lambda file: CLEAN.to_excel(file, index=False)),
    "Excel with notes and a title": lambda: binary(workbook),
    "Parquet": lambda: binary(CLEAN.to_parquet),
    "Parquet with categories": lambda: binary(CLEAN.astype({"city": "category"}).to_parquet),
    "decimal commas": lambda: text(sep=";", decimal=","),
    "decimal commas, quoted": lambda: text(decimal=","),
    "thousands": lambda: text(spelled(salary="{:,.2f}".format, balance="{:,}".format)),
    "European thousands": lambda: text(spelled(salary=european, balance=lambda n: european(n)[:-3]), sep=";"),
    "spaced thousands": lambda: text(spelled(salary=lambda number: f"{number:,.2f}".replace(",", "\u202f"))),
    "currency": lambda: text(spelled(salary="${:,.2f}".format, balance="{} €".format)),
    "accountants' brackets": lambda: text(spelled(balance=lambda number: f"({-number})" if number < 0 else number)),
    "signs": lambda: text(spelled(balance=lambda number: f"{number:+}".replace("-", "−"))),
    "exponents": lambda: text(spelled(salary="{:.8E}".format, age="{:.1f}".format)),
    "day first": lambda: dated("%d/%m/%Y"),
    "month first": lambda: dated("%m/%d/%y"),
    "dotted dates": lambda: dated("%d.%m.%Y"),
    "named months": lambda: dated("%d %b %Y"),
    "long dates": lambda: dated("%B %d, %Y"),
    "timestamps": lambda: dated("%Y-%m-%dT%H:%M:%SZ"),
    "a title": lambda: "Staff list\nExported 1 June, by hand\n\n" + text(),
    "a title, padded to the width": lambda: "Staff list,,,,,,\n,,,,,,\n" + text(),
    "a total and a note": lambda: text() + "Total,123456.00,,,,,\n\nSource: payroll\n",
    "a row of units": lambda: text().replace("\n", "\nyears,EUR,EUR,,,,\n", 1),
    "units that are all dashes": lambda: text().replace("\n", "\n-,-,-,-,-,-,-\n", 1),
    "empty rows": lambda: "\n" + text().replace("\n", "\n\n", 30).replace("No\n", "No\n,,,,,,\n", 9),
    "empty columns": lambda: "".join(f",{line},,\n" for line in text().splitlines()),
    "a named empty column": lambda: text(CLEAN.assign(remarks=None)),
    "a constant column": lambda: text(CLEAN.assign(planet="Earth")),
    "two files joined": lambda: text(CLEAN[:150]) + text(CLEAN[150:]),
    "padded values": lambda: text(some("city", lambda cells: "  " + cells[:] + " ")),
    "padded names": lambda: text(CLEAN.rename(columns=" {} ".format)),
    "spaces after the separator": lambda: text(sep=";").replace(";", "; "),
    "other cases": lambda: text(some("diagnosis", lambda cells: cells.upper())),
    "full stops": lambda: text(some("diagnosis", lambda cells: cells[:] + ".")),
    "decomposed accents": lambda: text(some("city", lambda cells: cells.normalize("NFD"))),
    "an index": lambda: text(index=True),
    "an identifier": lambda: text(CLEAN.assign(customer_id=CLEAN.index * 37 + 11)),
    "names and addresses": lambda: text(CLEAN.assign(mail=[f"person{row}@example.org" for row in CLEAN.index])),
    "free text": lambda: text(CLEAN.assign(notes=[f'Called, said "{row}"\nand hung up' for row in CLEAN.index])),
    **{f"missing as {each}": lambda each=each: text(na_rep=each) for each in ("NA", "n/a", "NULL", "?", "-", "#N/A")},
}


def sheet_of(content, **reading):
    return read_sheet(File("staff", content.encode() if isinstance(content, str) else content), Reading(**reading))


def prepared(content, **reading):
    return prepare(sheet_of(content, **reading), Question("cliff", "left", known=["age"]), Progress())


@pytest.fixture(scope="module")
def clean():
    return prepared(text())


@pytest.mark.parametrize("form", FORMS)
def test_each_form_of_a_file_is_the_clean_file(form, clean):
    other = prepared(FORMS[form]())
    np.testing.assert_array_equal(other.data.content.values, clean.data.content.values)
    assert other.spec == clean.spec


def test_the_clean_file_is_what_was_written():
    sheet = sheet_of(text())
    np.testing.assert_array_equal(sheet.field("salary").values, CLEAN.salary)
    np.testing.assert_array_equal(sheet.field("balance").values, CLEAN.balance.astype(float))
    np.testing.assert_array_equal(sheet.field("joined").values, (CLEAN.joined - pd.Timestamp(0)).dt.days)
    assert sheet.field("diagnosis").categories == ("Asthma", "Diabetes", "None")


def test_an_untidy_file_and_a_frame_each_compute_the_clean_files_numbers(folder, monkeypatch):
    (folder / "untidy.gz").write_bytes(gzip.compress(("\ufeffStaff\n\n" + FORMS["European thousands"]()).encode()))
    results = []
    for home, source in enumerate(("people.csv", "untidy.gz", CLEAN)):
        monkeypatch.setenv("LEAKLAB_HOME", str(folder / str(home)))
        results.append(audit(source, "left", **BRIEF))
    assert results[0].rows == results[1].rows == results[2].rows


def test_one_other_cell_is_other_data(clean):
    assert prepared(text().replace("Asthma", "Diabetes", 1)).spec != clean.spec


def test_a_repeated_name_is_numbered(clean):
    twice = prepared(text().replace("salary", "Age", 1)).data.content
    assert [column.name for column in twice.columns[:2]] == ["age", "Age (2)"]
    np.testing.assert_array_equal(twice.values, clean.data.content.values)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_and_then_read(encoding, clean):
    with pytest.raises(LeaklabError, match=r"encoding utf-8.*--encoding"):
        prepared(text().encode(encoding))
    assert prepared(text().encode(encoding), encoding=encoding).spec == clean.spec


def test_dates_that_read_both_ways_need_a_word():
    early = CLEAN.assign(joined=CLEAN.joined.map(lambda day: day.replace(day=day.day % 12 + 1)))
    with pytest.raises(LeaklabError, match="'joined' may have the day or the month first"):
        prepared(text(early, date_format="%d/%m/%Y"))
    assert prepared(text(early, date_format="%d/%m/%Y"), dates="dmy").spec == prepared(text(early)).spec


def test_numbers_that_read_both_ways_need_a_word():
    whole = CLEAN.assign(salary=CLEAN.salary.round().clip(1000).astype(int))
    content = text(whole.assign(salary=whole.salary.map(lambda number: european(number)[:-3])), sep=";")
    with pytest.raises(LeaklabError, match="'salary' may have a decimal mark or a thousands mark"):
        prepared(content)
    assert prepared(content, decimal=",").spec == prepared(text(whole)).spec


def test_a_workbook_with_two_tables_needs_a_word(clean):
    def two(content):
        with pd.ExcelWriter(content) as book:
            people(seed=1).to_excel(book, sheet_name="May", index=False)
            CLEAN.to_excel(book, sheet_name="June", index=False)

    with pytest.raises(LeaklabError, match="'May', 'June'"):
        prepared(binary(two))
    assert prepared(binary(two), sheet="June").spec == clean.spec


def test_inspect_gives_kinds_and_missing_counts_and_takes_a_correction(leaklab):
    CLEAN.assign(id=CLEAN.index).to_csv("staff.csv", index=False)
    kinds = ["numeric"] * 3 + ["date"] + ["categorical"] * 3 + ["ignored"]
    columns = zip([*CLEAN, "id"], kinds, [0, 0, 10, 0, 14, 0, 0, 0], strict=True)
    assert json.loads(leaklab("inspect staff.csv --json")[1]) == {
        "rows": 400,
        "columns": [{"name": name, "kind": kind, "missing": missing} for name, kind, missing in columns],
    }
    assert "identifier" in leaklab("inspect staff.csv")[1]
    corrected = json.loads(leaklab("inspect staff.csv --kind Age=categorical --json")[1])
    assert corrected["columns"][0]["kind"] == "categorical"


@given(st.lists(st.integers(-(10**9), 10**9), min_size=3, max_size=20, unique=True), st.sampled_from(",;\t|"))
def test_any_amounts_come_back_in_either_convention(cents, separator):
    amounts = np.array(cents) / 100
    for spell in ("{:,.2f}".format, european):
        frame = pd.DataFrame({"amount": map(spell, amounts), "kind": "a"})
        np.testing.assert_array_equal(sheet_of(text(frame, sep=separator)).field("amount").values, amounts)


@given(st.binary(max_size=200), st.sampled_from([b"", b"PAR1", b"PK\x03\x04", b"\x1f\x8b", b"a,b\n"]))
def test_any_bytes_are_a_table_or_get_a_sentence(content, start):
    try:
        outcome = sheet_of(start + content).rows > 0
    except LeaklabError as error:
        outcome = "staff" in str(error)
    assert outcome
