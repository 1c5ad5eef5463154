"""This module describes a `cliff` result for the page, the terminal and the report."""

from ..views.chart import Chart
from ..views.diagram import diagram, item, party, wire
from ..views.html import Html
from ..views.scene import Choices, Control, Figure, ReportFigures, Scene, Summary
from ..views.words import counted, listed, literal, scored
from . import charts, record, tables, text
from .parts import MODELS, OWN_MODELS, TITLES
from .spec import spec_of
from .terms import TERMS

MEASURES = {"accuracy": "Accuracy", "nmae": "Error"}
NO_QUERIES = (
    "A file of embeddings answers no queries, so these were left out: the paper's Cascade and Joint Probing, and "
    "the made-up rows that our attack learns from. With the encoder in hand an attacker may do better."
)


class CliffScene(Scene):
    terms = TERMS

    def make_controls(self) -> dict[str, Control]:
        result = self.result
        people = range(min(record.PEOPLE, len(result.details["records"])))
        count = record.step_count(result, text.attackers(result)[0])
        steps = {step: f"Step {step}" if step else "Before" for step in range(count + 1) if people}
        return {
            "k": Control("Known attributes (K)", {k: str(k) for k in text.known_counts(result)}, 0),
            "metric": Control("Measure", {name: MEASURES[name] for name in text.measures(result)}),
            "attacker": Control("Attacker", {name: TITLES[name] for name in text.attackers(result)}),
            "person": Control("Person", {index: str(index + 1) for index in people}, on_site=True),
            "step": Control("Steps taken", steps, count),
        }

    def answer(self, at: Choices) -> str:
        return text.plain_answer(self.result, at["k"], at["attacker"], at["metric"])

    def note(self, at: Choices) -> str:
        return "Facts that the attacker knows already"

    def expert(self, at: Choices) -> str:
        found = text.answer(self.result, at["k"], at["attacker"], at["metric"])
        holds = f"The attacker holds {text.reference(self.result)}, with their embeddings."
        return f"{found} {holds} {text.first_step(self.result, at['attacker'])}".replace("**", "").strip()

    def diagram(self, at: Choices) -> Html:
        model, details = spec_of(self.result).model, self.result.details
        whose = "as you gave it"
        if model in MODELS:
            whose = "official weights" if MODELS[model].official else "not the official model"
        rows = f"{details['reference_rows']:,} {'made-up' if details['generator'] else 'other'} rows"
        source = f"from {details['real_rows']} real ones" if details["real_rows"] else "from the schema alone"
        owner = party(
            "Data owner",
            item("table_rows", "A person's row", "never sent"),
            item("network_intelligence", TITLES[model], whose),
        )
        recipient = party(
            "Recipient, who may attack",
            item("badge", counted(at["k"], "attribute"), "known already", moving=True),
            item("groups", rows, source if details["generator"] else "to learn from"),
            item("search", "Queries", "none: it has no encoder" if model == "own-embeddings" else "to the same model"),
        )
        return diagram(owner, wire("its embedding"), recipient)

    def picture(self, at: Choices) -> list[Html]:
        if "person" not in at:
            return [self.diagram(at), tables.column_table(self.result, at["k"])]
        hidden = record.hidden_attributes(self.result, at["person"], at["k"], at["attacker"], at["step"])
        return [self.diagram(at), record.known_attributes(self.result, at["person"], at["k"]), hidden]

    def chart(self, at: Choices) -> tuple[Chart, str]:
        if len(self.controls["k"].options) == 1:
            return charts.column_chart(self.result, 0), "Each attack's advantage, by hidden attribute"
        chart = charts.recovery_chart(self.result, at["k"], at["attacker"], at["metric"])
        return chart, "Hidden attributes recovered, by attack and K"

    def teaser(self) -> tuple[str, Html]:
        return self.answer(self.usual), self.picture(self.usual)[-1]

    def size(self) -> list[str]:
        model, details = spec_of(self.result).model, self.result.details
        embedder = text.model_name(model)
        if model not in OWN_MODELS:
            embedder += f" with {details['support_rows']:,} support rows"
        survey = [f"the survey of {details['acs_year']}"] if details["acs_year"] else []
        attacked = f"{self.result.select('advantage')[0].n:,} people attacked"
        return [*survey, embedder, text.reference(self.result), attacked]

    def notes(self) -> list[str]:
        notes = super().notes()
        return [*notes, NO_QUERIES] if spec_of(self.result).model == "own-embeddings" else notes

    def summary(self) -> Summary:
        result, spec = self.result, spec_of(self.result)
        best, last = text.attackers(result)[-1], text.known_counts(result)[-1]
        scores = [text.answer(result, k, best, metric) for k in sorted({0, last}) for metric in text.measures(result)]
        queries = "cannot run the encoder" if spec.model == "own-embeddings" else "can have any row embedded"
        known = listed([literal(name) for name in result.details["known"]])
        knows = f"up to {counted(last, 'attribute')} ({known})" if last else "nothing else"
        attacker = (
            f"Someone who receives a person's embedding, and knows {knows} about them. They hold "
            f"{text.reference(result)} of other people, with their embeddings, and {queries}. They never see the "
            "model's weights or the person's row. The baseline is the same attacker without the embedding."
        )
        people = text.score(result, attacker=best).n
        limits = [f"It rests on {people:,} people attacked, each row counted as one person."]
        if spec.model in MODELS and not MODELS[spec.model].official:
            limits.append(
                f"The embeddings are those of {text.model_name(spec.model)}, a checkpoint of Leaklab's own. Another "
                "encoder may leak more or less: audit its embeddings to find out."
            )
        if result.details["ignored"]:
            limits.append(text.unseen(result))
        return Summary([text.leaks(result), *scores], attacker, limits)

    def scores(self) -> list[dict[str, object]]:
        result = self.result
        return [
            {
                "column": name,
                "K": row["k"],
                "attack": text.attack_name(row),
                "measure": (metric := text.measure_of(result, name)),
                "score": scored(text.score(result, metric, **row.at)),
                "baseline": scored(text.baseline(result, metric, k=row["k"], attribute=name)),
                "advantage": scored(row),
            }
            for name in text.attributes(result)
            for row in text.advantages(result, attribute=name)
        ]

    def report_figures(self) -> ReportFigures:
        result = self.result
        best, last = text.attackers(result)[-1], text.known_counts(result)[-1]
        evidence: list[Figure] = [
            ("How much better than the baseline, for each secret column", charts.column_chart(result, 0)),
            ("Each secret column, with nothing known", tables.column_table(result, 0)),
        ]
        if last:
            by_k = (charts.recovery_chart(result, None, best, metric) for metric in text.measures(result))
            evidence += [("As the attacker knows more", chart) for chart in by_k]
            evidence.append((f"Each secret column, at K = {last}", tables.column_table(result, last)))
        evidence.append(("Every attack, over all secret columns", tables.attack_table(result)))
        if result.details["records"]:
            evidence.append(("The first person attacked", record.hidden_attributes(result, 0, 0, best)))
        drawn = self.diagram(self.usual | {"k": last})
        if not spec_of(result).defences():
            return ReportFigures(evidence, drawn, [], "None was tried. An audit with `--defences` tries noise and PCA.")
        return ReportFigures(evidence, drawn, [("At K = 0", tables.defence_table(result))], text.ABOUT_DEFENCES)
