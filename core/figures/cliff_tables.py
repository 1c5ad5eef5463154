"""Tables of `cliff` results."""

from collections.abc import Mapping

from ..answers import cliff
from ..answers.claims import published
from ..answers.shelf import Shelf
from ..answers.words import NAMES, attack_name, interval, number, value
from ..data.catalogue import DATASETS
from ..data.models import MODELS
from ..specs import CliffSpec, Result, Row, options
from .chart import PINK, faint
from .html import Cell, Html, measured, table, tag


def _shaded(found: Row, blind: Row, advantage: Row, marked: bool = False) -> Html:
    """A score with its interval and its baseline, the darker the larger its advantage."""
    shade = f"background:{faint(PINK, round(0.6 * min(1, max(0, advantage.value)), 3))}"
    notes = tag("small", "", f"{interval(found)} · blind {value(blind)}")
    return tag("div", f"ll-heat {'ll-marked' * marked}", tag("b", "", value(found)), notes, style=shade)


def heat_map(result: Result, attacker: str, at: int) -> Html:
    ks, lines = cliff.known_counts(result), []
    for name in result.details[attacker]["orders"][0]:
        metric = cliff.measure_of(result, name)
        cells = (
            _shaded(
                cliff.score(result, metric, attacker=attacker, k=k, attribute=name),
                cliff.baseline(result, metric, k=k, attribute=name),
                cliff.score(result, "advantage", attacker=attacker, k=k, attribute=name),
                marked=k == at,
            )
            for k in ks
        )
        lines.append((f"{name} (error)" if metric == "nmae" else name, *cells))
    return table(("Hidden attribute", *(f"K = {k}" for k in ks)), lines, "ll-heatmap")


def column_table(result: Result, k: int) -> Html:
    """Our attacks, or the paper's where the run has none of ours, beside the baseline."""
    attacks = cliff.main_attacks(result, cliff.attackers(result)[-1:])

    def line(name: str) -> tuple[Cell, ...]:
        metric = cliff.measure_of(result, name)
        scores = (cliff.score(result, metric, attribute=name, k=k, **where) for where in attacks.values())
        about = tag("small", "ll-note", "share right" if metric == "accuracy" else "error, as a share of the range")
        return tag("span", "", tag("b", "", name), about), cliff.baseline(result, metric, attribute=name, k=k), *scores

    return table(("Secret column", "Without the embedding", *attacks), map(line, cliff.attributes(result)))


def order_table(result: Result, attacker: str) -> Html:
    orders = result.details[attacker]["orders"]
    lines = ((f"Step {step}", *names) for step, names in enumerate(zip(*orders, strict=True), start=1))
    return table(("Order", *(f"K = {k}" for k in range(len(orders)))), lines, "ll-heatmap")


def attack_table(result: Result) -> Html:
    titles = {"accuracy": "Accuracy", "balanced_accuracy": "Balanced", "nmae": "Error, NMAE", "queries": "Queries"}
    metrics = [metric for metric in titles if result.select(metric)]
    lines = (
        (
            attack_name(row),
            *(cliff.find(result, each, attack=row["attack"], attacker=row["attacker"]) for each in metrics),
        )
        for row in sorted(cliff.every_attack(result), key=cliff.merit, reverse=True)
    )
    return table(("At K = 0", *(titles[metric] for metric in metrics)), lines)


def model_table(by_model: Mapping[str, Result], attacker: str) -> Html:
    lines = (
        (
            MODELS[model].title,
            cliff.task_auc(result),
            *(cliff.find(result, attack=attack, attacker=attacker) for attack in ("cascade", "joint")),
            cliff.baseline(result),
        )
        for model, result in by_model.items()
    )
    return table(("At K = 0", "Task AUC", NAMES["cascade"], NAMES["joint"], NAMES["guess"]), lines)


def model_grid(shelf: Shelf, attacker: str) -> Html:
    """Every dataset on every model, in the Shadow regime at K = 0."""

    def cell(dataset: str, model: str) -> Html | None:
        found = shelf.each(dataset=dataset, model=model, regime="shadow")
        result = next((result for result in found if attacker in result.details), None)
        if result is None:
            return None
        leak, auc = cliff.score(result, attacker=attacker), cliff.task_auc(result)
        shaded = _shaded(leak, cliff.baseline(result), cliff.score(result, "advantage", attacker=attacker))
        note = f"Task AUC {value(auc) if auc else '–'} · {leak.n:,} people"
        return tag("div", "ll-pair", shaded, tag("small", "ll-muted", note))

    datasets = options(CliffSpec, "dataset")
    columns = {model: [cell(dataset, model) for dataset in datasets] for model in MODELS}
    columns = {model: cells for model, cells in columns.items() if any(cells)}
    lines = zip((DATASETS[dataset].title for dataset in datasets), *columns.values(), strict=True)
    return table(("Dataset", *(MODELS[model].title for model in columns)), lines, "ll-heatmap")


def regime_table(by_regime: Mapping[str, Result], attacker: str) -> Html:
    lines: list[tuple[Cell, ...]] = [
        (
            tag("span", "", tag("b", "", NAMES[regime]), tag("small", "ll-note", cliff.reference(result))),
            *(cliff.score(result, attacker=attacker, k=k) for k in (0, 1)),
            *cliff.steps(result, attacker),
        )
        for regime, result in by_regime.items()
    ]
    return table(("Regime", "K = 0", "K = 1", "The step", "The attribute alone"), lines, "ll-stacked")


def defence_table(result: Result) -> Html:
    attacks = cliff.main_attacks(result, cliff.attackers(result))

    def line(defence: str | None, strength: float | None) -> tuple[str | Row | None, ...]:
        leaks = (cliff.score(result, defence=defence, strength=strength, **where) for where in attacks.values())
        epsilon = result.select("epsilon", defence=defence, strength=strength)
        name = f"{NAMES[defence]} {strength:g}" if defence else "No defence"
        return name, *leaks, cliff.task_auc(result, defence, strength), epsilon[0] if epsilon else "None"

    lines = [line(None, None), *(line(*defence) for defence in cliff.spec_of(result).defences())]
    blind = (NAMES["guess"], *[cliff.baseline(result)] * len(attacks), "0.5", None)
    first = "Defence" if cliff.measures(result)[0] == "accuracy" else "Defence, and each attack's error"
    return table((first, *attacks, "Task AUC", "Epsilon"), [*lines, blind])


def table1(shelf: Shelf) -> Html:
    """Ours over the published figure, in each cell."""
    theirs, lines = published("cliff")["table1"], []
    for dataset, figures in theirs.items():
        result, cells = shelf.nearest_to_paper(dataset, "shadow"), []
        for attack, figure in figures.items():
            ours = cliff.find(result, attack=attack) if result else None
            note = tag("small", "ll-note", f"published {number('accuracy', figure)}")
            cells.append(tag("span", "", measured(ours) if ours else "–", note))
        about = f"{MODELS[cliff.spec_of(result).model].title}, {cliff.score(result).n:,} people" if result else ""
        title = tag("span", "", DATASETS[dataset].title, tag("small", "ll-note", about))
        lines.append((title, cliff.baseline(result) if result else None, *cells))
    return table(("Dataset", NAMES["guess"], *(NAMES[attack] for attack in theirs["adult"])), lines)
