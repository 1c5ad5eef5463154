"""This module describes an `unlearn` result for the page and the report."""

from functools import partial
from itertools import product

from ..results.collection import ResultCollection
from ..views.chart import Chart
from ..views.diagram import diagram, item, party, wire
from ..views.html import Html
from ..views.scene import Choices, Control, Exhibits, Figure, ReportFigures, Scene, Summary
from ..views.words import counted, in_sentence, literal, percent
from . import charts, curves, picture, tables, text
from .check import text as check_text
from .parts import LISTED, ORDINARY, OWN_MODEL, TITLES, label_of
from .spec import UNTUNED, UnlearnSpec, spec_of
from .terms import TERMS
from .view import View, has_untuned, positions, usual_position

ROUNDS = "rounds"
USUAL_METHOD = "gradient_difference"  # The paper recommends it.


class UnlearnScene(Scene):
    terms = TERMS
    titles = TITLES

    def make_controls(self) -> dict[str, Control]:
        view = View(self.result, usual_position(self.result))
        methods = {method: label_of(method).title for method in view.methods}
        usual = next(iter(self.result.details.get("own_methods", ())), USUAL_METHOD)
        by_round = {ROUNDS: "By round"} if any(curves.has_curves(view, method) for method in methods) else {}
        tuning = {"untuned": "Untuned", "tuned": "Tuned"} if has_untuned(self.result) else {}
        return self._slider(view) | {
            "method": Control("Method", methods, usual, place="picture", on_site=True),
            "measure": Control("Chart", by_round | charts.measures(view)),
            "tuning": Control("Methods", tuning),
        }

    def _slider(self, view: View) -> dict[str, Control]:
        if view.spec.forget == "rows":
            return {
                "rate": Control("Unlearning rate", {rate: percent(rate) for rate in view.spec.rates}, view.position)
            }
        if view.spec.forget == "columns":
            return {
                "column": Control("Column", {name: literal(name) for name in positions(self.result)}, view.position)
            }
        share = f"{view.people:,}" if view.is_check else f"{view.people:,} of {view.everyone:,}"
        return {"people": Control("People who withdraw", {None: share})}

    def view(self, at: Choices) -> View:
        return View(self.result, at[self.slider], at.get("tuning") == "tuned")

    def note(self, at: Choices) -> str:
        view = self.view(at)
        if view.spec.forget == "group":
            return f"Everyone whose {literal(self.result.details['group'])}"
        return f"**{view.people:,}** of {view.everyone:,} people ask to be forgotten" if "rate" in at else ""

    def answer(self, at: Choices) -> str:
        view = self.view(at)
        return check_text.plain_answer(view) if view.is_check else text.plain_answer(view, at["method"])

    def expert(self, at: Choices) -> str:
        view = self.view(at)
        return check_text.expert(view) if view.is_check else text.expert(view, at["method"])

    def picture(self, at: Choices) -> list[Html]:
        return list(filter(None, [picture.people(self.view(at), at["method"]), picture.trades(self.view(at))]))

    def chart(self, at: Choices) -> tuple[Chart, str]:
        view, method, measure = self.view(at), at["method"], at["measure"]
        if measure == ROUNDS and curves.has_curves(view, method):
            return curves.curves_chart(view, method), f"{label_of(method).title}, round by round"
        measure = next(iter(charts.measures(view))) if measure == ROUNDS else measure
        return charts.main_chart(view, measure), f"{charts.subject(measure)}{', by rate' if 'rate' in at else ''}"

    def chart_note(self, at: Choices) -> str:
        view = self.view(at)
        if view.is_check:
            return check_text.note(view)
        return f"{text.rate_note(view, at['method'])} {text.WHY_THIS_TABLE if view.spec.opens else ''}".strip()

    def thumbnail(self, at: Choices) -> Html:
        return picture.three_ways(self.view(at), at["method"])

    def model_note(self) -> str:
        spec = spec_of(self.result)
        model = in_sentence(TITLES[spec.model])
        return (
            f"This was measured on {model}."
            if spec.model == OWN_MODEL
            else f"This was measured on a small {model} of ours."
        )

    def chart_settings(self, chart: Chart) -> list[str]:
        untuned = any(row.metric.startswith(UNTUNED) for _, row in chart.numbers)
        tuning = [f"methods: {'untuned' if untuned else 'tuned'}"] if has_untuned(self.result) else []
        attacked = any(row.metric.endswith(ORDINARY.name) for _, row in chart.numbers)
        attacker = [text.knows(self.view(self.usual)).lower()] if attacked else []
        return [*super().chart_settings(chart), *tuning, *attacker]

    def diagram(self, at: Choices) -> Html:
        view, spec = self.view(at), spec_of(self.result)
        if view.is_check:
            return Html()
        leaving = {
            "rows": (f"{view.people:,} withdraw", "chosen at random"),
            "person": ("One withdraws", "chosen at random"),
            "client": ("One organisation leaves", f"with its {view.people:,} people"),
            "group": (f"{view.people:,} withdraw", f"whose {view.result.details.get('group')}"),
            "columns": ("One column must go", str(view.position)),
            LISTED: (f"{view.people:,} withdraw", "named by your list"),
        }[spec.forget]
        clients = party(
            counted(spec.clients, "organisation") + (", with unequal shares of yes and no" if spec.skew else ""),
            item("groups", f"{view.everyone:,} people's rows", "never sent"),
            item("person_remove", *leaving, moving=True),
        )
        server = party(
            "Server",
            item("hub", "Shared model", "adjusted to forget"),
            item("restart_alt", "Retrained model", "never knew: the yardstick"),
        )
        sent = wire("trees", "whole forest") if spec.model == "forest" else wire("updates", "their average")
        return diagram(clients, sent, server)

    def size(self) -> list[str]:
        view, spec, rows = self.view(self.usual), spec_of(self.result), self.result.details["train_rows"]
        if view.is_check:
            return [
                in_sentence(TITLES[spec.model]),
                f"{view.people:,} withdrawn and {rows - view.people:,} unseen people",
                f"{self.result.details.get('stayed', 0):,} who stayed",
            ]
        clients = counted(spec.clients, "skewed client" if spec.skew else "client")
        fewer = spec.forget == "rows" and len(spec.rates) < len(UnlearnSpec.model_fields["rates"].default)
        rates = [counted(len(spec.rates), "rate")] if fewer else []
        return [in_sentence(TITLES[spec.model]), f"{rows:,} training rows", clients, *rates]

    def summary(self) -> Summary:
        view = self.view(self.usual)
        if view.is_check:
            return check_text.summary(view)
        attacker = "This run has no membership attack. Each method is judged by its gap to a retrained model."
        if note := text.attack_note(view):
            attacker = (
                "Someone who can query the model after the request, and wants to tell who was in its training data. "
                f"{note}"
            )
        shared = "sorted by label, in part or in whole," if view.spec.skew else "partitioned at random"
        limits = [
            f"The rows are {shared} among {counted(view.spec.clients, 'simulated client')}, and the model predicts "
            "yes or no. Your own model may forget otherwise.",
            "No method here earns a certificate. Only retraining, or refitting every shard touched, truly forgets.",
        ]
        return Summary(text.finding(view), attacker, limits)

    def exhibits(self, at: Choices, results: ResultCollection) -> Exhibits:
        view, found = self.view(at), super().exhibits(at, results)
        for metric in charts.AXES:
            if view.find(metric, "original"):
                found.charts[metric] = partial(charts.main_chart, view, metric)
                found.charts[f"{metric}-runs"] = partial(charts.runs_chart, view, metric)
            if all(view.curve(metric, method) for method in view.methods):
                found.charts[f"{metric}-rounds"] = partial(charts.round_chart, view, metric)
        drawers = {"main": tables.scorecard, "quality": tables.quality_table, "forgetting": tables.forgetting_table}
        drawers |= {"cost": tables.cost_table} if view.find("rounds", "retrain") else {}
        found.tables.update({name: partial(draw, view) for name, draw in drawers.items()})
        if view.spec.forget == "columns":
            found.tables["columns"] = partial(tables.proxy_table, self.result)
        for number, metric in product((1, 3, 4), ("f1", "tpr", "ppv")):
            found.tables[f"paper-{number}-{metric}"] = partial(tables.paper_table, results, number, metric)
        found.tables["paper-2"] = partial(tables.paper_table, results, 2, "residual")
        return found

    def report_figures(self) -> ReportFigures:
        view, method = self.view(self.usual), self.usual["method"]
        evidence: list[Figure] = [
            (charts.subject(metric), charts.main_chart(view, metric)) for metric in charts.measures(view)
        ]
        evidence.append(("Did it forget?", tables.forgetting_table(view)))
        if view.spec.forget == "columns":
            evidence.append(("What the remaining columns give away", tables.proxy_table(view.result)))
        methods: list[Figure] = [("Each method", tables.scorecard(view))]
        if curves.has_curves(view, method):
            methods.append((f"{label_of(method).title}, round by round", curves.curves_chart(view, method)))
        about = "Each way to answer the request, beside the models that it is measured against."
        return ReportFigures(evidence, self.diagram(self.usual), methods, about)
