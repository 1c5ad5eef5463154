"""Results of a study's earlier revisions, which users may still hold."""

from pathlib import Path

from core.studies import open_store

REVISIONS = Path(__file__).with_name("fixtures") / "revisions"


def of_revision(study, revision):
    entries = open_store([REVISIONS]).find(study)
    return next(entry.load() for entry in entries if entry.provenance.revision == revision)
