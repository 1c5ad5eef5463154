"""This module draws tables of `cliff` results."""

from collections.abc import Mapping
from typing import Any

from ...base.parts import PINK
from ...base.spec import options
from ...data.catalogue import DATASETS
from ...data.texts import PUBLIC
from ...results import Result, Row
from ...results.collection import ResultCollection
from ...views.chart import faint
from ...views.claims import published
from ...views.html import Cell, Html, measured, table, tag
from ...views.words import interval, number, value
from ..details import details_of
from ..parts import MODELS, PROBING, TITLES
from ..spec import CliffSpec, spec_of
from . import scores, wording
from .claims import nearest_to_paper
from .wording import attack_name


def _shaded(found: Row, baseline: Row, advantage: Row, marked: bool = False) -> Html:
    """Draw a score with its interval and its baseline, the darker the larger its advantage."""
    shade = f"background:{faint(PINK, round(0.6 * min(1, max(0, advantage.value)), 3))}"
    notes = tag("small", "", f"{interval(found)} · baseline {value(baseline)}")
    return tag("div", "ll-heat ll-marked" if marked else "ll-heat", tag("b", "", value(found)), notes, style=shade)


def heat_map(result: Result, attacker: str, at: int) -> Html:
    ks, lines = scores.known_counts(result), []
    for name in details_of(result).of(attacker).orders[0]:
        metric = scores.measure_of(result, name)
        cells = (
            _shaded(
                scores.score(result, metric, attacker=attacker, k=k, attribute=name),
                scores.baseline(result, metric, k=k, attribute=name),
                scores.score(result, "advantage", attacker=attacker, k=k, attribute=name),
                marked=k == at,
            )
            for k in ks
        )
        lines.append((f"{name} (error)" if metric == "nmae" else name, *cells))
    return table(("Hidden attribute", *(f"K = {k}" for k in ks)), lines, "ll-heatmap")


def column_table(result: Result, k: int) -> Html:
    """Draw our attacks, or the paper's where the run has none of ours, beside the baseline."""
    attacks = scores.main_attacks(result, scores.attackers(result)[-1:])

    def line(name: str) -> tuple[Cell, ...]:
        metric = scores.measure_of(result, name)
        found = (scores.score(result, metric, attribute=name, k=k, **where) for where in attacks.values())
        about = tag("small", "ll-note", "share right" if metric == "accuracy" else "error, as a share of the range")
        return tag("span", "", tag("b", "", name), about), scores.baseline(result, metric, attribute=name, k=k), *found

    return table(("Secret column", "Without the embedding", *attacks), map(line, scores.attributes(result)))


def order_table(result: Result, attacker: str) -> Html:
    orders = details_of(result).of(attacker).orders
    lines = ((f"Step {step}", *names) for step, names in enumerate(zip(*orders, strict=True), start=1))
    return table(("Order", *(f"K = {k}" for k in range(len(orders)))), lines, "ll-heatmap")


def attack_table(result: Result) -> Html:
    titles = {"accuracy": "Accuracy", "balanced_accuracy": "Balanced", "nmae": "Error, NMAE", "queries": "Queries"}
    metrics = [metric for metric in titles if result.select(metric)]
    lines = (
        (
            attack_name(row),
            *(scores.find(result, each, attack=row["attack"], attacker=row["attacker"]) for each in metrics),
        )
        for row in sorted(scores.every_attack(result), key=scores.merit, reverse=True)
    )
    return table(("At K = 0", *(titles[metric] for metric in metrics)), lines)


def model_table(by_model: Mapping[str, Result]) -> Html:
    attacks: dict[str, dict[str, Any]] = {TITLES[name]: {"attack": name} for name in PROBING}
    attacks[TITLES["strong"]] = {"attacker": "strong"}
    lines = (
        (
            MODELS[model].title,
            scores.task_auc(result),
            *(scores.find(result, **where) for where in attacks.values()),
            scores.baseline(result),
        )
        for model, result in by_model.items()
    )
    return table(("At K = 0", "Task AUC", *attacks, TITLES["guess"]), lines)


def examples_table(by_model: Mapping[str, Result]) -> Html:
    curves = {title: {row["examples"]: row for row in rows} for title, rows in scores.example_curves(by_model).items()}
    counts = sorted({count for rows in curves.values() for count in rows})
    lines = ((f"{count:,}", *(rows.get(count) for rows in curves.values())) for count in counts)
    return table(("Examples", *curves), [*lines, ("None", *map(scores.baseline, by_model.values()))])


def model_grid(results: ResultCollection, attacker: str) -> Html:
    """Draw every dataset on every model, in the Shadow regime at K = 0."""

    def cell(dataset: str, model: str) -> Html | None:
        found = results.each(dataset=dataset, model=model, regime="shadow")
        result = next((result for result in found if attacker in spec_of(result).attackers), None)
        if result is None:
            return None
        leak, auc = scores.score(result, attacker=attacker), scores.task_auc(result)
        shaded = _shaded(leak, scores.baseline(result), scores.score(result, "advantage", attacker=attacker))
        note = f"Task AUC {value(auc) if auc else '–'} · {leak.n:,} people"
        return tag("div", "ll-pair", shaded, tag("small", "ll-muted", note))

    datasets = [name for name in options(CliffSpec, "dataset") if name != PUBLIC]
    columns = {model: [cell(dataset, model) for dataset in datasets] for model in MODELS}
    columns = {model: cells for model, cells in columns.items() if any(cells)}
    lines = zip((DATASETS[dataset].title for dataset in datasets), *columns.values(), strict=True)
    return table(("Dataset", *(MODELS[model].title for model in columns)), lines, "ll-heatmap")


def regime_table(by_regime: Mapping[str, Result], attacker: str) -> Html:
    lines: list[tuple[Cell, ...]] = [
        (
            tag("span", "", tag("b", "", TITLES[regime]), tag("small", "ll-note", wording.reference(result))),
            *(scores.score(result, attacker=attacker, k=k) for k in (0, 1)),
            *scores.steps(result, attacker),
        )
        for regime, result in by_regime.items()
    ]
    return table(("Regime", "K = 0", "K = 1", "The step", "The attribute alone"), lines, "ll-stacked")


def defence_table(result: Result) -> Html:
    attacks, last = scores.main_attacks(result, scores.attackers(result)), scores.known_counts(result)[-1]
    more: dict[str, tuple[str, int | None]] = {"Task AUC": ("task_auc", None), "Neighbours kept": ("retrieval", None)}
    if last and (chance := result.find("baseline_linkage")):
        more = {
            f"Found among {chance.n:,}, at K = {last}": ("linkage", last),
            "Found with the row and the encoder": ("informed_linkage", None),
        } | more
    more = {title: each for title, each in more.items() if result.select(each[0])}

    def line(defence: str | None, strength: float | None) -> tuple[Cell, ...]:
        behind: dict[str, Any] = {"defence": defence, "strength": strength}
        leaks = (scores.score(result, **behind, **where) for where in attacks.values())
        others = (result.find(metric, k=k, **behind) for metric, k in more.values())
        return wording.defence_name(defence, strength), *leaks, *others, result.find("epsilon", **behind) or "None"

    lines = [line(None, None), *(line(*defence) for defence in spec_of(result).defences())]
    chances: dict[str, Cell] = {"task_auc": "0.5", "retrieval": None}
    by_chance = (chances.get(metric, result.find("baseline_linkage")) for metric, _ in more.values())
    baseline = ("Baseline", *[scores.baseline(result)] * len(attacks), *by_chance, None)
    first = "Defence" if scores.measures(result)[0] == "accuracy" else "Defence, and each attack's error"
    return table((first, *attacks, *more, "Epsilon"), [*lines, baseline], "ll-stacked")


def table1(results: ResultCollection) -> Html:
    """Draw ours over the published figure, in each cell."""
    theirs, lines = published("cliff")["table1"], []
    for dataset, figures in theirs.items():
        result, cells = nearest_to_paper(results, dataset, "shadow"), []
        for attack, figure in figures.items():
            ours = scores.find(result, attack=attack) if result else None
            note = tag("small", "ll-note", f"published {number('accuracy', figure)}")
            cells.append(tag("span", "", measured(ours) if ours else "–", note))
        about = f"{MODELS[spec_of(result).model].title}, {scores.score(result).n:,} people" if result else ""
        title = tag("span", "", DATASETS[dataset].title, tag("small", "ll-note", about))
        lines.append((title, scores.baseline(result) if result else None, *cells))
    return table(("Dataset", TITLES["guess"], *(TITLES[attack] for attack in theirs["adult"])), lines)
