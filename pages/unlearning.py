import streamlit as st

from core.figures.scenes import UnlearnScene
from pages.widgets import controls, evidence, unlearn_tabs
from pages.widgets.frame import close_page, open_page

METHOD = """
Several organisations (**clients**) train one model without pooling their rows. For logistic regression they use
**FedAvg**: each takes a few steps on its own rows, and the server averages the weights. Then comes a request to forget.

**Retraining** starts over without those rows, so it has truly forgotten. **Fine-tuning** trains on from where it was.
**Gradient ascent** raises the loss on the withdrawn rows; **gradient difference** also lowers it on the others, and
**KL minimisation** keeps the answers on the others near what they were. The **Newton step** works out where the weights
would have been, and jumps there. A random forest is grown in **shards**, and only those touched are refitted.

**Tuning** never sees the retrained model. It stops a method as soon as the withdrawn rows' loss equals that of unseen
rows, within its standard error; for a column it takes the best validation loss. Where the losses are equal from the
start, the method **does nothing**. **Untuned**, each runs all of its rounds at one step size, and the Newton step is
whole.

The **gap to retraining** (the paper's residual) is the root mean square difference from the retrained model's
probabilities, in percentage points. The **band** is that gap for a second retraining, with the same people dealt to
clients anew. A small gap is no proof, so a **membership attack** tries to tell people who withdrew from people who
never took part: ordinary ones, and odd made-up ones that we **plant** (canaries). Its **AUC** is 0.5 at chance and 1
when it is always right.

The paper has no code. Its datasets, models and three gradient methods are followed; all other choices are ours.
"""
SCORECARD = (
    "Each verdict is computed. F1 scores the model's yes answers, from 0 to 1. AUC is an attack's success at telling "
    "who was in the training data: 0.5 is chance. Tuning stops a method once withdrawn and unseen rows look alike."
)

stage = open_page("unlearn")
left, right = st.columns([7, 5])
with left.card("Each response, judged", icon=":material/person_remove:", help=SCORECARD) as judged:
    stage.in_header(judged, "tuning")
    stage.picture()
with right.card("At every rate" if "rate" in stage.at else "Every run", icon=":material/show_chart:") as card:
    stage.in_header(card, "measure")
    stage.chart()
stage.play_button(judged.header_extras)
stage.answer()
view = UnlearnScene(stage.result).view

controls.tabs(
    {
        "Model quality": lambda: unlearn_tabs.quality(stage, view),
        "Forgetting": lambda: unlearn_tabs.forgetting(view(stage.settled())),
        "Cost": lambda: unlearn_tabs.cost(view(stage.settled())),
        "By round": lambda: unlearn_tabs.by_round(view(stage.settled())),
    }
    | evidence.last_tabs(stage.result, METHOD, lambda: unlearn_tabs.paper_and_ours(stage.result))
)
close_page(stage)
