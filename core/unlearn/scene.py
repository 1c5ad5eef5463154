"""This module describes an `unlearn` result for the page and the report."""

from ..views.chart import Chart
from ..views.diagram import diagram, item, party, wire
from ..views.html import Html
from ..views.scene import Choices, Control, Figure, ReportFigures, Scene, Summary
from ..views.words import counted, in_sentence, literal, percent
from . import charts, tables, text
from .parts import TITLES
from .spec import spec_of
from .terms import TERMS


class UnlearnScene(Scene):
    terms = TERMS

    def make_controls(self) -> dict[str, Control]:
        positions, usual = text.positions(self.result), text.usual_position(self.result)
        view = text.View(self.result, usual)
        if view.spec.forget == "rows":
            slider = {"rate": Control("Unlearning rate", {rate: percent(rate) for rate in positions}, usual)}
        elif view.spec.forget == "columns":
            names = {name: literal(name) for name in positions}
            slider = {"column": Control("Column", names, usual)}
        else:
            slider = {"people": Control("People who withdraw", {None: f"{view.people:,} of {view.everyone:,}"})}
        tuning = {"tuned": "Tuned", "untuned": "Untuned"} if text.has_untuned(self.result) else {}
        return slider | {
            "tuning": Control("Methods", tuning),
            "measure": Control("Measure", charts.measures(view), place="chart"),
        }

    def view(self, at: Choices) -> text.View:
        return text.View(self.result, at[self.slider], at.get("tuning") == "untuned")

    def note(self, at: Choices) -> str:
        return f"Removes {self.view(at).people:,} of {self.view(at).everyone:,} people" if "rate" in at else ""

    def answer(self, at: Choices) -> str:
        return text.plain_answer(self.view(at))

    def expert(self, at: Choices) -> str:
        return f"{text.answer(self.view(at))} {text.attack_note(self.view(at))}".replace("**", "").strip()

    def diagram(self, at: Choices) -> Html:
        view, spec = self.view(at), spec_of(self.result)
        leaving = {
            "rows": (f"{view.people:,} withdraw", "chosen at random"),
            "person": ("One withdraws", "chosen at random"),
            "client": ("One organisation leaves", f"with its {view.people:,} people"),
            "group": (f"{view.people:,} withdraw", f"whose {view.result.details.get('group')}"),
            "columns": ("One column must go", str(view.position)),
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

    def picture(self, at: Choices) -> list[Html]:
        return [tables.scorecard(self.view(at))]

    def chart(self, at: Choices) -> tuple[Chart, str]:
        about = f"{charts.subject(at['measure'])}, by method{' and rate' if 'rate' in at else ''}"
        return charts.main_chart(self.view(at), at["measure"]), about

    def teaser(self) -> tuple[str, Html]:
        view = self.view(self.usual | {"tuning": "untuned"})  # When they are tuned, most methods do nothing.
        return text.plain_answer(view), tables.short_scorecard(view)

    def size(self) -> list[str]:
        spec = spec_of(self.result)
        clients = counted(spec.clients, "skewed client" if spec.skew else "client")
        return [in_sentence(TITLES[spec.model]), f"{self.result.details['train_rows']:,} training rows", clients]

    def summary(self) -> Summary:
        view = self.view(self.usual)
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
        return Summary([text.answer(view)], attacker, limits)

    def report_figures(self) -> ReportFigures:
        view = self.view(self.usual)
        evidence: list[Figure] = [
            (charts.subject(metric), charts.main_chart(view, metric)) for metric in charts.measures(view)
        ]
        evidence.append(("Did it forget?", tables.forgetting_table(view)))
        if view.spec.forget == "columns":
            evidence.append(("What the remaining columns give away", tables.proxy_table(view.result)))
        methods: list[Figure] = [("Each method", tables.scorecard(view))]
        if text.has_untuned(view.result):
            methods.append(("Untuned", tables.scorecard(self.view(self.usual | {"tuning": "untuned"}))))
        about = "Each way to answer the request, beside retraining. F1 scores the model's yes answers, from 0 to 1."
        return ReportFigures(evidence, self.diagram(self.usual), methods, about)
