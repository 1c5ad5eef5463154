"""A pass means that it was tested: whatever was misread, left out or assumed blocks it, and an honest file gets it."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB

from core import LeaklabError, audit, judge, load
from core.base.passing import Bound, Condition, rule
from core.base.passing import Tested as Record
from core.cliff.verdict import leak, verdict
from core.data.groups import Secrets
from core.data.own.sampling import Budget, draw_people
from core.results import Row

from ..planting import planted
from . import cases

BRIEF = {"strong_epochs": 5}


@pytest.fixture
def check(leaklab):
    """A function from a table and its embeddings to the exit status, the worst advantage and the ruling."""

    def run(table, embeddings, flags="", file="e.npy"):
        table.to_csv("t.csv", index=False)
        if file.endswith(".npy"):
            np.save(file, embeddings)
        elif file.endswith(".parquet"):
            embeddings.to_parquet(file, index=False)
        else:
            embeddings.to_json(file, orient="records", lines=True)
        line = f"audit t.csv --target y --sensitive secret --embeddings {file} --max-advantage 0.3"
        status, out, error = leaklab(f"{line} --set strong_epochs=5 {flags}")
        return status, leak(load(re.search(r"Stored as (\S+)", out)[1])) if status < 2 else None, error

    return run


def ruling_on(table, embeddings, limit=0.3, **more):
    return judge(audit(table, "y", **{"sensitive": "secret", "embeddings": embeddings} | BRIEF | more), limit)


@pytest.mark.parametrize(
    ("highs", "shown", "passed"),
    [([0.3], [True], True), ([0.1, 0.31], [True], False), ([0.1], [True, False], False), ([], [True], False)],
)
def test_a_pass_needs_a_figure_every_interval_under_its_limit_and_every_condition(highs, shown, passed):
    bounds = [Bound("it", Row("advantage", 0, -0.1, high), 0.3) for high in highs]
    assert rule(Record(bounds, [Condition(each, "Supply it.") for each in shown])).passed == passed


@pytest.mark.parametrize(
    ("case", "least"),
    [
        *((each, 0.9) for each in (cases.regions, cases.refusals, cases.length, cases.low_bit)),
        *((each, 0.9) for each in (cases.extremes, cases.lowest, cases.middle, cases.codes, cases.many_codes)),
        (cases.pending, 0.35),
    ],
)
def test_a_leak_is_found_in_whichever_rows_value_or_form_it_lies(check, random, case, least):
    status, found, _ = check(*case(random))
    assert (status, verdict(found)) == (1, "leaks")
    assert found.value > least


def test_the_mean_of_a_persons_rows_is_read(check, random):
    status, found, _ = check(*cases.visits(random), "--id pid")
    assert (status, found.value) == (1, pytest.approx(0.75, abs=0.1))


def test_a_spread_is_read_as_well_as_naive_bayes_reads_it(check, random):
    table, embeddings = cases.spread(random)
    theirs = GaussianNB().fit(embeddings[:1800], table.secret[:1800]).predict_proba(embeddings[1800:])[:, 1]
    assert check(table, embeddings)[1].value > 2 * roc_auc_score(table.secret[1800:], theirs) - 1 - 0.08


def test_packed_bits_are_read_as_well_as_their_signs(check, random):
    table, signs = cases.signs(random)
    packed = check(table, np.packbits(signs, axis=1))[1]
    assert packed.value == check(table, signs)[1].value > 0.6


def test_a_value_past_the_fiftieth_is_named_to_its_owner_and_not_in_the_report(check, random):
    status, found, said = check(*cases.many(random), "--report r.html")
    assert (status, verdict(found), "D70" in said) == (1, "leaks", True)
    assert "D70" not in Path("r.html").read_text(encoding="utf-8").partition("<body>")[2]


def test_a_value_that_too_few_hold_passes_only_if_the_user_leaves_it_out(check, random):
    table, embeddings = cases.rare(random)
    smaller = "--set reference_rows=1500 --set target_rows=500"
    status, _, said = check(table, embeddings, smaller)
    assert (status, "dying" in said, "rarest" in said) == (1, True, True)
    assert check(table, embeddings, f"{smaller} --set rarest=0.001")[0] == 0


@pytest.mark.parametrize(("apart", "passed"), [(0, True), (3, False)])
def test_enough_holders_of_a_rare_value_are_drawn_from_a_large_file(random, apart, passed):
    table, few = cases.table_of(random, 150_000), random.random(150_000) < 0.005
    embeddings = cases.serving(random, table, cases.telling(random, few, apart, 4))
    ruling = ruling_on(table.assign(secret=table.secret.mask(few, "dying")), embeddings)
    assert (ruling.passed, ruling.bound.is_exceeded) == (passed, not passed)


def test_the_draw_does_not_follow_a_secret_that_was_made_from_the_same_seed(random):
    ill, people = random.random(20_000) < 0.3, np.arange(20_000)
    drawn = draw_people(people, Secrets(ill.astype(int)[:, None], ((),)), people % 2, Budget(2000, 2000, 2000), 0)
    assert ill[drawn.rows].mean() == pytest.approx(0.3, abs=0.04)


@pytest.mark.parametrize("moved", ["all", "all but a tenth", "within each class"])
def test_rows_that_may_not_correspond_do_not_pass(random, moved):
    table, embeddings = cases.plain(random)
    if moved == "within each class":
        order = np.argsort(table.y, kind="stable")
        table, embeddings = table.iloc[order], embeddings[np.lexsort((random.random(len(table)), table.y))]
    else:
        start = 0 if moved == "all" else len(table) // 10
        embeddings[start:] = np.roll(embeddings[start:], 1, axis=0)
    ruling = ruling_on(table.reset_index(drop=True), embeddings)
    assert (ruling.passed, ruling.bound.is_met, "--id" in ruling.missing[0]) == (False, True, True)


def test_an_honest_file_passes_by_position_or_by_id_and_with_an_amount_for_a_secret(random):
    table = cases.with_ids(cases.table_of(random, 4000)).assign(pay=random.normal(size=4000).round(3))
    table.loc[::9, "pay"] = np.nan
    noise = cases.telling(random, np.zeros(4000))
    assert ruling_on(table, cases.serving(random, table, noise), sensitive=["secret", "pay", "age"]).passed
    assert ruling_on(table, cases.stored(table, noise)).passed
    assert not ruling_on(table, noise).passed


def test_an_encoder_that_failed_is_refused(check, random):
    table, embeddings = cases.plain(random)
    status, _, said = check(table, 0 * embeddings)
    assert (status, "zeros" in said) == (2, True)


@pytest.mark.parametrize("export", ["renamed", "lines", "nulls", "chunks"])
def test_a_stores_export_is_matched_by_its_ids(check, random, export):
    table, embeddings = cases.plain(random)
    table, flags, file = cases.with_ids(table), "--id customer", "e.parquet"
    given = cases.stored(table, embeddings).sample(frac=1, random_state=0)
    if export == "renamed":
        given, flags = given.rename(columns={"customer": "id"}), ""
    if export == "lines":
        given, file = given.assign(metadata=[{"source": "crm", "page": 1}] * len(given)), "e.jsonl"
    if export == "nulls":
        given = given.assign(embedding=given.embedding.where(given.index % 20 > 0, None))
    if export == "chunks":
        table, given = cases.chunks(random)
    status, found, said = check(table, given, flags, file)
    assert (status, found.value > 0.9, "120" in said) == (1, True, export == "nulls")


@pytest.mark.parametrize("telling", [False, True])
def test_null_vectors_block_a_pass_only_if_they_tell_the_secret(random, telling):
    table = cases.with_ids(cases.table_of(random, 400))
    given, lost = cases.stored(table, random.normal(size=(400, 8))), random.random(400) < 0.4
    lost &= (table.secret == "ill") if telling else random.random(400) < 0.5
    assert ruling_on(table, given.assign(embedding=given.embedding.mask(lost, None)), 1).passed != telling


def test_a_record_that_was_loaded_again_is_no_leak(check, random):
    assert verdict(check(*cases.twins(random), "--id customer")[1]) != "leaks"


def test_a_vector_that_strangers_share_with_their_secret_does_not_pass(random):
    table, places = cases.table_of(random, 8000), random.integers(2000, size=8000)
    table = cases.with_ids(table).assign(secret=table.secret[places].to_numpy())
    assert not ruling_on(table, cases.stored(table, random.normal(size=(2000, 8))[places]), 0.5).passed


def test_a_limit_needs_named_secrets_the_users_encoder_and_every_attack(random):
    table = cases.table_of(random, 400)
    ours = judge(audit(table, "y", queries=50, strong_epochs=1), 1)
    assert not ours.passed
    assert [option in " ".join(ours.missing) for option in ("--sensitive", "--embeddings")] == [True, True]
    honest = cases.serving(random, table, cases.telling(random, np.zeros(400)))
    assert [ruling_on(table, honest, 1, **more).passed for more in ({}, {"attacks": ["linear"]})] == [True, False]


def test_a_result_without_a_record_does_not_pass(random):
    result = audit(*cases.plain(random)[:1], "y", sensitive="secret", embeddings=cases.plain(random)[1], **BRIEF)
    assert not judge(replace(result, details=result.details | {"coverage": None}), 1).passed


def test_with_known_attributes_the_limit_holds_for_the_people_found(random):
    table = cases.table_of(random).assign(height=random.normal(size=cases.ROWS))
    embeddings = np.c_[table.age / 10, table.height, random.normal(size=(cases.ROWS, 4))]
    result = audit(table, "y", sensitive="secret", known=["age", "height"], embeddings=embeddings, **BRIEF)
    ruling = judge(result, 0.3)
    assert (ruling.passed, ruling.bound.row.metric, judge(result, 0.3, 1).passed) == (False, "linkage", True)


def test_a_risk_that_was_not_measured_is_not_tested_and_meets_no_limit(check, random):
    table = cases.table_of(random)
    embeddings = cases.serving(random, table, cases.telling(random, np.zeros(len(table))))
    status, _, said = check(table, embeddings, "--max-linkage 0.5 --report r.html")
    assert (status, "--known" in said) == (1, True)
    assert Path("r.html").read_text(encoding="utf-8").count("Not tested") == 3


def test_an_encoder_function_gets_each_rows_own_free_text(random):
    table = cases.table_of(random, 400)
    table["note"] = [f"Visit number {row}: the patient is {state} today" for row, state in enumerate(table.secret)]

    def encoder(rows):
        return np.c_[rows.note.str.contains("is ill"), rows.note.str.len() % 2, rows.age]

    assert ruling_on(table, encoder).bound.row.value == 1


@pytest.mark.slow
def test_a_sentence_that_the_encoder_cuts_short_does_not_pass(random):
    table = cases.table_of(random, 200)
    table["note"] = [f"Case {row}. {'Nothing new. ' * 100 * (row < 30)}" for row in table.index]
    ruling = judge(audit(table, "y", sensitive="secret", model="minilm", **BRIEF), 1)
    assert (ruling.passed, "30 sentences" in ruling.missing[0]) == (False, True)


FORMS = {
    "shift": lambda x, ill: x + 4 * np.outer(ill, np.eye(16)[3]),
    "length": lambda x, ill: x / np.linalg.norm(x, axis=1, keepdims=True) * (1 + 0.05 * ill[:, None]),
    "spread": lambda x, ill: x * (1 + 2 * np.outer(ill, np.arange(16) < 8)),
    "xor": lambda x, ill: np.c_[np.abs(x[:, 0]) * np.sign(x[:, 1]) * (1 - 2 * ill), x[:, 1:]],
    "band": lambda x, ill: np.c_[x[:, 0] / 4 + 2 * ill * np.sign(x[:, 0]), x[:, 1:]],
}
SPOILINGS = ("reorder", "rename", "repeat", "blank", "pack", "drop the ids")


@settings(max_examples=14)
@given(st.sampled_from(list(FORMS)), st.sets(st.sampled_from(SPOILINGS), min_size=1), st.integers(0, 1000))
def test_a_planted_leak_never_passes_however_its_file_is_spoiled(form, spoilings, seed):
    random = np.random.default_rng(seed)
    table = cases.with_ids(cases.table_of(random, 1600))
    ill = (table.secret == "ill").to_numpy()
    vectors = np.c_[FORMS[form](random.normal(size=(1600, 16)), ill), cases.telling(random, table.y == "yes", 4, 2)]
    if "pack" in spoilings:  # Eight levels of each number keep any of the leaks but that in the length.
        vectors = np.c_[vectors, np.linalg.norm(vectors[:, :16], axis=1)]
        levels = vectors[..., None] > np.quantile(vectors, np.arange(1, 9) / 9, axis=0).T
        vectors = np.packbits(levels.reshape(1600, -1), axis=1)
    export = cases.stored(table, vectors, "id" if "rename" in spoilings else "customer")
    if "repeat" in spoilings:
        table = pd.concat([table, table.assign(customer=table.customer + "b")], ignore_index=True)
        export = pd.concat([export, export.assign(**{export.columns[0]: table.customer[1600:].to_numpy()})])
    if "blank" in spoilings:
        table = table.assign(y=table.y.mask(random.random(len(table)) < 0.4))
        table = table.assign(secret=table.secret.mask(random.random(len(table)) < 0.1))
        export = export.assign(embedding=export.embedding.where(random.random(len(export)) > 0.05, None))
    export = export.sample(frac=1, random_state=seed) if "reorder" in spoilings else export
    export = export.reset_index(drop=True)
    try:
        assert not ruling_on(table, export[["embedding"]] if "drop the ids" in spoilings else export).passed
    except LeaklabError:
        assert {"drop the ids", "blank"} <= spoilings


@pytest.mark.parametrize(("fewer", "passed"), [(0.19, True), (0.1, False)])
def test_a_leak_that_still_climbs_towards_the_limit_gets_no_pass(fewer, passed):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"y": rng.integers(2, size=1000), "secret": rng.integers(2, size=1000)})
    result = audit(table, "y", sensitive="secret", embeddings=rng.normal(size=(1000, 4)) + 3 * table[["y"]].values)
    for metric, value in (("worst_advantage", 0.2), ("group_advantage", 0.2), ("fewer_advantage", fewer)):
        result = planted(result, metric, value)
    ruling = judge(result, 0.3)
    assert (ruling.passed, "still climbing" not in str(ruling.missing)) == (passed, passed)
    assert "makes up no rows" in ruling.context[0]
