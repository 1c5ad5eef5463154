"""The check of a user's own model, from Python, a terminal and the page."""

import json
import shlex
import warnings
from functools import cache
from hashlib import sha256

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from core import LeaklabError, check_forgetting, load
from core.base.passing import Goal, rule
from core.base.paths import table_path
from core.reports.commands import repeat
from core.reports.report import report
from core.studies import scene_of
from core.unlearn.check.conditions import tested as record_of
from core.unlearn.view.verdicts import CANNOT_TELL, FOUND, NOT_FOUND, TRACES

from ..pages.app import answer, opened

TARGET = "credit risk"
RAW = pd.read_csv(table_path("german")).sample(frac=1, random_state=0).rename(index="person {}".format)
X = pd.get_dummies(RAW.drop(columns=TARGET), dtype=float)
TABLE, Y = X.assign(**{TARGET: RAW[TARGET]}), RAW[TARGET]
WITHDRAWN, STAYED, UNSEEN = RAW.index[:200], RAW.index[200:700], RAW.index[700:]
GROUPS = {"withdrawn": WITHDRAWN, "unseen": UNSEEN}


@cache
def forest(retrained=False, seed=0):
    rows = STAYED if retrained else WITHDRAWN.append(STAYED)
    return RandomForestClassifier(30, random_state=seed).fit(X.loc[rows], Y[rows])


def check(table=TABLE, **given):
    return check_forgetting(table, TARGET, **GROUPS | {"before": forest(), "after": forest(True)} | given)


def passes(result):
    return rule(record_of(result, Goal(0.3))).passed


@cache
def honest():
    with warnings.catch_warnings(action="error", category=UserWarning):
        return check(retrained=forest(True, seed=1))


def verdict(result):
    return scene_of(result).view({}).verdict


def test_a_forest_is_still_found_until_it_is_retrained():
    same, retrained = check(after=forest()), honest()
    assert verdict(same) == FOUND
    assert verdict(retrained) == NOT_FOUND
    assert [passes(same), passes(retrained)] == [False, True]
    assert retrained.one("control_auc", method="own").low > 0.7
    assert same.one("membership_auc", method="own").value == same.one("membership_auc", method="original").value > 0.75
    assert [row["method"] for row in retrained.select("membership_auc")] == ["original", "own", "retrain"]
    assert retrained.one("residual", method="own").value < retrained.one("residual", method="original").value / 2
    assert load(same.key).rows == same.rows
    right = balanced_accuracy_score(Y[UNSEEN], forest(True).predict(X.loc[UNSEEN]))
    assert retrained.one("balanced_accuracy", method="own").value == pytest.approx(right)


def test_a_torch_model_is_checked_as_a_module_or_a_function_and_gives_a_report():
    scaled = (X - X.mean()) / X.std()

    def trained(rows):
        torch.manual_seed(0)
        model = torch.nn.Sequential(torch.nn.Linear(X.shape[1], 32), torch.nn.ReLU(), torch.nn.Linear(32, 2))
        x, y = torch.tensor(scaled.loc[rows].to_numpy("float32")), torch.tensor((Y[rows] == "Good").to_numpy(int))
        optimiser = torch.optim.Adam(model.parameters(), 0.01)
        for _ in range(100):
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(model(x), y).backward()
            optimiser.step()
        return model

    def function(rows):
        return before(torch.tensor(rows.to_numpy("float32"))).softmax(dim=1)

    before, table = trained(WITHDRAWN.append(STAYED)), scaled.assign(**{TARGET: Y})
    same, retrained = (check(table, before=function, after=after) for after in (before, trained(STAYED)))
    assert before.training
    assert verdict(same) == FOUND
    page = report([retrained])
    assert "<b>not found</b>" in page
    assert "leaklab.check_forgetting(table, &#39;credit risk&#39;, withdrawn=withdrawn" in page


def pushed(share):
    """The model before, made as wrong as can be about that share of those who withdrew."""

    def model(rows):
        good, wrong = forest().predict_proba(rows)[:, 1], rows.index.isin(WITHDRAWN[: round(share * len(WITHDRAWN))])
        return np.where(wrong, Y[rows.index] == "Bad", good)

    return model


def test_a_method_that_overshoots_is_found_even_if_it_does_so_for_some_people_only():
    assert check(after=pushed(1)).one("membership_auc", method="own").high < 0.1
    mixed = check(after=pushed(0.4))
    assert abs(mixed.one("membership_auc", method="own").value - 0.5) < 0.05
    assert verdict(mixed) == TRACES


def test_where_the_model_before_shows_nothing_the_check_cannot_tell():
    assert verdict(check(before=forest(True), after=forest(True, seed=1))) == CANNOT_TELL


def test_groups_that_differ_anyway_get_a_warning_and_alike_ones_none():
    young = X.index[X["age"] < 30]
    with pytest.warns(UserWarning, match="differ anyway"):
        result = check(withdrawn=WITHDRAWN.intersection(young), unseen=UNSEEN.difference(young))
    assert "differ anyway" in scene_of(result).answer(scene_of(result).usual)
    assert (result.details["differs_most"], passes(result)) == ("age", False)
    assert passes(honest())


def test_the_spelling_of_the_input_changes_nothing():
    usual = honest()
    masks = {name: pd.Series(TABLE.index.isin(labels), TABLE.index)[::-1] for name, labels in GROUPS.items()}
    for given in (masks, {"withdrawn": set(WITHDRAWN)}, {"after": lambda rows: forest(True).predict_proba(rows)[:, 0]}):
        ours, theirs = ([row.value for row in each.select("membership_auc")[:2]] for each in (check(**given), usual))
        assert ours == pytest.approx(theirs, abs=0.005)


def test_a_target_with_more_classes_is_checked():
    job, rows = RAW["job"], X.drop(columns=[name for name in X if name.startswith("job")])
    before, after = (
        RandomForestClassifier(20, random_state=0).fit(rows.loc[each], job[each]) for each in (RAW.index[:700], STAYED)
    )
    result = check_forgetting(rows.assign(job=job), "job", **GROUPS, before=before, after=after)
    assert verdict(result) == NOT_FOUND
    for tab in opened("unlearn", result=result.key).tabs:
        assert NOT_FOUND.lower() in answer(opened("unlearn", result=result.key, tab=tab.label))


@cache
def three_classes():
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 3, 1500)
    return pd.DataFrame(rng.normal(size=(1500, 6)) + np.eye(6)[codes]).add_prefix("x"), codes


def fitted(labels, rows):
    return RandomForestClassifier(20, random_state=0).fit(three_classes()[0][rows], labels[rows])


def with_classes(labels, before, after, withdrawn=range(300), unseen=range(1000, 1500), **more):
    table = three_classes()[0].assign(y=labels)
    return check_forgetting(table, "y", withdrawn=withdrawn, unseen=unseen, before=before, after=after, **more)


class Reordered:
    def __init__(self, model, order):
        self.model, self.order, self.classes_ = model, order, model.classes_[order]

    def predict_proba(self, rows):
        return self.model.predict_proba(rows)[:, self.order]


def test_a_model_is_scored_by_its_own_classes_or_refused():
    codes = three_classes()[1]
    model, names = fitted(codes, slice(1000)), np.array(["c", "a", "b"])[codes]
    usual, mixed = with_classes(codes, model, model).one("membership_auc", method="own"), Reordered(model, [2, 0, 1])
    as_text = fitted(codes.astype(str), slice(1000))
    for labels, same in ((codes, mixed), (codes + 1, model), (codes + 1, mixed.predict_proba), (codes, as_text)):
        assert with_classes(labels, same, same).one("membership_auc", method="own") == usual
    for labels, wrong in ((names, model), (codes, lambda rows: mixed.predict_proba(rows))):
        with pytest.raises(LeaklabError, match="another order"):
            with_classes(labels, wrong, wrong)
    with pytest.raises(LeaklabError, match="classes_"):
        with_classes(codes, *[fitted(names, slice(1000))] * 2)


@pytest.mark.parametrize("strangers", ["of all classes", "of that class"])
def test_a_class_that_withdraws_is_compared_with_strangers_of_that_class(strangers):
    codes, trained = three_classes()[1], np.arange(1500) < 1000
    before, retrained = fitted(codes, trained), fitted(codes, trained & (codes != 1))
    unseen = ~trained & ((codes == 1) | (strangers == "of all classes"))
    groups = {"withdrawn": trained & (codes == 1), "unseen": unseen}
    same, forgot = (with_classes(codes, before, after, **groups) for after in (before, retrained))
    assert verdict(same) == FOUND
    theirs = before.predict_proba(three_classes()[0][codes == 1])[:, 1]
    assert same.one("membership_auc", method="own").value == pytest.approx(roc_auc_score(trained[codes == 1], theirs))
    assert same.one("difference_auc").low < 0.5
    assert passes(forgot) == (strangers == "of all classes")  # The control needs strangers of the other classes.


def test_a_model_that_still_answers_a_class_which_withdrew_does_not_pass():
    (rows, codes), trained = three_classes(), np.arange(1500) < 1000
    retrained = fitted(codes, trained & (codes != 1))

    def after(given):
        share = np.where(given.x1 > 0.5, 0.6, 0.01)
        return np.insert(retrained.predict_proba(given) * (1 - share[:, None]), 1, share, axis=1)

    result = with_classes(codes, fitted(codes, trained), after, withdrawn=trained & (codes == 1))
    assert result.one("lost_class_accuracy", method="own").value == (rows.x1[trained & (codes == 1)] > 0.5).mean()
    assert verdict(result) == CANNOT_TELL
    assert not passes(result)


@pytest.mark.parametrize(
    ("given", "sentence"),
    [
        ({"withdrawn": ["nobody", *WITHDRAWN]}, "1 of the 201 labels in 'withdrawn' are not in"),
        ({"withdrawn": WITHDRAWN[:3]}, "names 3 people"),
        ({"withdrawn": []}, "names 0 people"),
        ({"withdrawn": "person 3"}, "list of labels"),
        ({"unseen": RAW.index[190:]}, "10 of the rows are in both"),
        ({"stayed": RAW.index[195:700]}, "both withdrawn and stayed"),
        ({"after": "model.pickle"}, "must have predict_proba"),
        ({"after": lambda rows: rows["age"]}, "from 0 to 1"),
        ({"after": lambda rows: [0.5]}, "one row of probabilities for each"),
        ({"after": lambda rows: ["Good"] * len(rows)}, "no number"),
        ({"after": lambda rows: np.full((len(rows), 4), 0.25)}, "for 4 classes"),
        ({"table": TABLE.to_numpy()}, "must be a pandas DataFrame"),
        ({"table": X}, "no column 'credit risk'"),
        ({"table": pd.concat([TABLE, TABLE])}, "repeats a label"),
    ],
)
def test_bad_input_gets_a_sentence(given, sentence):
    with pytest.raises(LeaklabError, match=sentence):
        check(**given)


def scores():
    status = (
        pd.Series("stayed", RAW.index)
        .mask(RAW.index.isin(WITHDRAWN), "Withdrew")
        .mask(RAW.index.isin(UNSEEN), "never, ever")
    )
    models = {"old": forest(), "new": forest(True), "anew": forest(True, seed=1)}
    return RAW[["age", "job", TARGET]].assign(
        status=status, **{name: each.predict_proba(X)[:, 0] for name, each in models.items()}
    )


def test_the_terminal_takes_columns_and_agrees_with_python(leaklab, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scores().assign(gone=RAW.index.isin(WITHDRAWN)).to_csv("scores.csv", sep=";", decimal=",", index=False)
    line = f"check-forgetting scores.csv --target '{TARGET}' --unseen 'status=never, ever' --before old --after new"
    status, out, _ = leaklab(f"{line} --withdrawn gone --retrained anew --report report.html")
    assert (status, "not found" in out) == (0, True)
    assert "never, ever" not in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert sha256((tmp_path / "scores.csv").read_bytes()).hexdigest() in (tmp_path / "report.html").read_text("utf-8")
    (printed,) = json.loads(leaklab(f"{line} --withdrawn status=withdrew --json")[1])
    result = load(printed["key"])
    assert result.one("membership_auc", method="own").value == pytest.approx(
        honest().one("membership_auc", method="own").value, abs=0.005
    )
    again = (
        shlex.join(shlex.split(repeat(result))[1:])
        .replace("=VALUE", "=Withdrew", 1)
        .replace("unseen=status=VALUE", "'unseen=status=never, ever'")
    )
    assert result.key in leaklab(again)[1]
    for wrong, sentence in (
        ("--withdrawn status=left", "names nobody"),
        ("--withdrawn gone --retrained age", "from 0 to 1"),
    ):
        status, _, error = leaklab(f"{line} {wrong}")
        assert (status, sentence in error) == (2, True)
