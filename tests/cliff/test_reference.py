from dataclasses import replace

import numpy as np
import pytest

from core import CliffSpec, LeaklabError, run
from core.base.progress import Progress
from core.cliff.engine import language_model
from core.cliff.engine.reference import reference_rows
from core.data.tables import Column

from ..sizes import TINY

AVAILABLE = np.arange(100, 400)
COLUMNS = (Column("age", (), 18, 90), Column("job", ("Clerk, senior", "Nurse"), 0, 1), Column("y", ("No", "Yes"), 0, 1))


def made(table, regime, **settings):
    return reference_rows(CliffSpec(regime=regime, **settings), table, AVAILABLE, 0, "cpu", Progress())


def spoiled(table, rows):
    values = table.values.copy()
    values[rows] = np.nan
    return replace(table, values=values)


@pytest.fixture(params=["statistical", "llm"])
def generator(request, monkeypatch):
    """The stand-in for a language model writes back whatever rows its prompt shows, and one of its own."""
    own = "40,Private,Bachelors,13,Divorced,Sales,Wife,White,Female,0,0,40,Canada,Over $50K"
    monkeypatch.setattr(language_model, "_load", lambda *_: lambda prompts: [f"{own}\n{text}" for text in prompts])
    return request.param


def test_zero_shot_reads_no_real_row(adult, generator):
    rows, how = made(spoiled(adult, slice(None)), "zero_shot", generator=generator)
    np.testing.assert_array_equal(rows, made(adult, "zero_shot", generator=generator)[0])
    assert np.isfinite(rows).all()
    assert how["real_rows"] == 0
    assert how["generator"] == ("statistical" if generator == "statistical" else CliffSpec().language_model)


def test_few_shot_reads_30_real_rows_and_no_other(adult, generator):
    others = np.setdiff1d(np.arange(len(adult.labels)), AVAILABLE[:30])
    rows, how = made(spoiled(adult, others), "few_shot", generator=generator)
    np.testing.assert_array_equal(rows, made(adult, "few_shot", generator=generator)[0])
    assert how["real_rows"] == 30


def test_few_shot_uses_each_of_its_30_rows(adult):
    rows, _ = made(adult, "few_shot")
    for row in AVAILABLE[:30]:
        assert not np.array_equal(rows, made(spoiled(adult, row), "few_shot")[0])


@pytest.mark.parametrize("regime", ["few_shot", "zero_shot"])
def test_made_up_rows_fit_the_schema(adult, regime):
    rows, _ = made(adult, regime)
    assert rows.shape == (len(AVAILABLE), len(adult.columns))
    for column, cells in zip(adult.columns, rows.T, strict=True):
        assert column.low <= cells.min() <= cells.max() <= column.high
        assert (cells == cells.round()).all()


def test_a_reply_is_read_despite_its_slips():
    reply = 'Here you are!\nage,job,y\n41 years, nurse ,Yes\n"30","Clerk senior"\n'
    np.testing.assert_array_equal(language_model.read_reply(COLUMNS, reply), [[41, 1, 1], [30, 0, np.nan]])


def test_a_model_that_writes_no_row_is_named(adult, monkeypatch):
    monkeypatch.setattr(language_model, "_load", lambda *_: lambda prompts: ["I would rather not."])
    with pytest.raises(LeaklabError, match="wrote no usable row"):
        made(adult, "zero_shot", generator="llm")


@pytest.mark.slow
def test_a_real_language_model_writes_the_rows():
    name, said = "HuggingFaceTB/SmolLM2-135M-Instruct", []
    settings = {"regime": "few_shot", "generator": "llm", "language_model": name, "reference_rows": 50}
    result = run(CliffSpec(**TINY["cliff"] | settings), lambda done, message: said.append(message))
    assert (result.details["generator"], result.details["reference_rows"]) == (name, 50)
    assert result.details["repaired_share"] < 0.5
    assert f"Writing reference rows with {name}" in said
