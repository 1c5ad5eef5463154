"""The four study pages. Their paths are public addresses."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Study:
    title: str
    path: str
    file: str
    icon: str
    question: str
    paper: str  # in assets/published


STUDIES = {
    "cliff": Study(
        "Privacy Cliff",
        "privacy-cliff",
        "privacy_cliff.py",
        ":material/table_rows:",
        "We share embeddings, not rows. What can be read back?",
        "cliff",
    ),
    "cut": Study(
        "Cut layer",
        "cut-layer",
        "cut_layer.py",
        ":material/content_cut:",
        "We send activations, not images. What does the other side see?",
        "split",
    ),
    "noise": Study(
        "Noise frontier",
        "noise-frontier",
        "noise_frontier.py",
        ":material/blur_on:",
        "What does noise buy, and what does it cost?",
        "split",
    ),
    "unlearn": Study(
        "Unlearning",
        "unlearning",
        "unlearning.py",
        ":material/person_remove:",
        "Someone withdrew consent. Did the model forget?",
        "unlearn",
    ),
}
