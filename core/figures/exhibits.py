"""What a report shows of each study: a diagram, charts, tables, and the defences that were tried."""

from dataclasses import dataclass

from ..answers import cliff, unlearn
from ..specs import Result
from . import cliff as cliff_charts
from . import cliff_tables, cut, noise, record, unlearn_tables
from . import unlearn as unlearn_charts
from .chart import Chart
from .html import Html
from .scenes import Scene, UnlearnScene, scene_of

Exhibit = tuple[str, Chart | Html]  # with its title


@dataclass(frozen=True)
class Exhibits:
    diagram: Html
    evidence: list[Exhibit]
    defences: list[Exhibit]
    about_defences: str


def exhibits(result: Result) -> Exhibits:
    return {"cliff": _cliff, "cut": _cut, "noise": _noise, "unlearn": _unlearn}[result.study](scene_of(result))


def _cliff(scene: Scene) -> Exhibits:
    result = scene.result
    best, last = cliff.attackers(result)[-1], cliff.known_counts(result)[-1]
    evidence: list[Exhibit] = [
        ("How much better than a blind answer, for each secret column", cliff_charts.column_chart(result, 0)),
        ("Each secret column, with nothing known", cliff_tables.column_table(result, 0)),
    ]
    if last:
        by_k = (cliff_charts.recovery_chart(result, None, best, metric) for metric in cliff.measures(result))
        evidence += [("As the attacker knows more", chart) for chart in by_k]
        evidence.append((f"Each secret column, at K = {last}", cliff_tables.column_table(result, last)))
    evidence.append(("Every attack, over all secret columns", cliff_tables.attack_table(result)))
    if result.details["records"]:
        evidence.append(("The first person attacked", record.hidden_attributes(result, 0, 0, best)))
    diagram = scene.diagram(scene.usual | {"k": last})
    if not cliff.spec_of(result).defences():
        return Exhibits(diagram, evidence, [], "None was tried. An audit with `--defences` tries noise and PCA.")
    return Exhibits(diagram, evidence, [("At K = 0", cliff_tables.defence_table(result))], cliff.ABOUT_DEFENCES)


def _pictures(scene: Scene) -> Html:
    picture = scene.picture(scene.usual)
    assert picture
    return picture


def _cut(scene: Scene) -> Exhibits:
    result, at = scene.result, scene.usual["cut"]
    evidence: list[Exhibit] = [
        ("How closely images are rebuilt", cut.image_chart(result, "psnr")),
        (f"Pictures sent through this network, and rebuilt at cut {at}", _pictures(scene)),
        (f"Labels read from the gradients at cut {at}", cut.probe_chart(result, at, "finished")),
    ]
    about = "The one defence here is a deeper cut, which costs the clients work. The study `noise` tries six others."
    return Exhibits(scene.diagram(scene.usual), evidence, [("Each cut", cut.cut_table(result))], about)


def _noise(scene: Scene) -> Exhibits:
    result, sigma = scene.result, scene.usual["sigma"]
    evidence: list[Exhibit] = [
        ("How closely images are rebuilt", noise.sigma_chart(result, "psnr")),
        (f"Pictures sent through this network, and rebuilt at sigma {sigma:g}", _pictures(scene)),
        ("What the noise costs", noise.sigma_chart(result, "accuracy")),
    ]
    defences: list[Exhibit] = [
        ("For images", noise.image_defence_table(result)),
        ("For labels, during training", noise.label_defence_table(result, "training")),
    ]
    about = "The cost is in accuracy. An epsilon has delta = 0.00001, and covers one release of one image."
    return Exhibits(scene.diagram(scene.usual), evidence, defences, about)


def _unlearn(scene: Scene) -> Exhibits:
    assert isinstance(scene, UnlearnScene)
    view = scene.view(scene.usual)
    evidence: list[Exhibit] = [
        (unlearn_charts.subject(metric), unlearn_charts.main_chart(view, metric))
        for metric in unlearn_charts.measures(view)
    ]
    evidence.append(("Did it forget?", unlearn_tables.forgetting_table(view)))
    if view.spec.forget == "columns":
        evidence.append(("What the remaining columns give away", unlearn_tables.proxy_table(view.result)))
    defences: list[Exhibit] = [("Each response", unlearn_tables.scorecard(view))]
    if unlearn.has_untuned(view.result):
        defences.append(("Untuned", unlearn_tables.scorecard(scene.view(scene.usual | {"tuning": "untuned"}))))
    about = "Each way to answer the request, beside retraining. F1 scores the model's yes answers, from 0 to 1."
    return Exhibits(scene.diagram(scene.usual), evidence, defences, about)
