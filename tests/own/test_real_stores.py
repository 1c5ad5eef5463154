"""A real store's export is audited and protected, and the release loads back into that store.

The test of pgvector needs PostgreSQL with that extension. It looks for `pg_ctl` in LEAKLAB_POSTGRES, or else on PATH.
"""

import io
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.parquet
import pytest
from sentence_transformers import SentenceTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_score

from core.base import paths
from core.data.own.embeddings import read_embeddings
from core.data.own.limits import File

from ..cliff.test_notes import notes_table
from .people import planted_release

pytestmark = pytest.mark.slow
PEOPLE, VECTORS = planted_release(0, rows=6000)
PEOPLE["customer"] = [f"c-{row:05}" for row in PEOPLE.index]
RANDOM = np.random.default_rng(0)
OWNERS = RANDOM.permutation(np.arange(len(PEOPLE)).repeat(RANDOM.integers(1, 3, len(PEOPLE))))
CHUNKS = (VECTORS[OWNERS] + 0.3 * RANDOM.normal(size=VECTORS[OWNERS].shape)).astype("f4")
NULL = np.arange(len(OWNERS)) % 25 == 0
STORED = pd.DataFrame(
    {
        "id": np.arange(len(OWNERS)) + 1,
        "who": PEOPLE.customer.to_numpy()[OWNERS],
        "page": OWNERS % 7,
        "embedding": [None if null else vector.tolist() for vector, null in zip(CHUNKS, NULL, strict=True)],
    }
)


def protected(leaklab, export, release):
    PEOPLE.to_csv("table.csv", index=False)
    flags = f"table.csv --target task --sensitive secret --max-advantage 0.3 --embeddings {export}"
    status, _, notes = leaklab(f"audit {flags}")
    assert (status, f"{NULL.sum()} of {len(NULL):,} vectors" in notes) == (1, True)
    assert leaklab(f"protect {flags} -o {release}")[0] == 0


def check_loaded(loaded):
    """Each chunk is back under its ids, and an independent probe reads its person's task but not the secret."""
    loaded = loaded.sort_values("id")
    assert loaded[["id", "who"]].to_numpy().tolist() == STORED[["id", "who"]].to_numpy().tolist()
    np.testing.assert_array_equal(loaded.embedding.isna(), NULL)
    vectors, owners = np.stack(loaded.embedding[~NULL]), OWNERS[~NULL]

    def auc(column):
        labels, folds = PEOPLE[column].to_numpy()[owners], GroupKFold(3)
        return cross_val_score(LogisticRegression(), vectors, labels, groups=owners, cv=folds, scoring="roc_auc").mean()

    assert auc("secret") < 0.65 < 0.8 < auc("task")


def test_a_round_trip_through_lancedb(leaklab, tmp_path):
    store = pytest.importorskip("lancedb").connect(tmp_path / "store")
    vectors = pyarrow.array(STORED.embedding, pyarrow.list_(pyarrow.float32(), CHUNKS.shape[1]))
    metadata = STORED[["who", "page"]].to_dict("records")
    table = pyarrow.table({"id": STORED.id, "embedding": vectors, "metadata": metadata})
    pyarrow.parquet.write_table(store.create_table("chunks", table, on_bad_vectors="null").to_arrow(), "export.parquet")
    protected(leaklab, "export.parquet", "release.parquet")
    release = store.create_table("release", pyarrow.parquet.read_table("release.parquet"), on_bad_vectors="null")
    check_loaded(loaded := release.to_pandas())
    assert release.search(loaded.embedding[1]).limit(1).to_list()[0]["id"] == loaded.id[1]


def test_the_walk_through_of_notes_ends_in_a_store_that_answers_queries(leaklab, encoder_folder, tmp_path):
    store, notes = pytest.importorskip("lancedb").connect(tmp_path / "store"), notes_table()
    vectors = SentenceTransformer(encoder_folder()).encode(list(notes.note))
    rows = notes[["ticket", "name", "note"]].rename(columns={"ticket": "id"}).assign(vector=list(vectors))
    store.create_table("notes", rows).to_pandas().to_parquet("store.parquet")
    Path("queries.txt").write_text("\n".join(note.partition(":")[2] for note in notes.note[:50]), encoding="utf-8")
    manual = (paths.ROOT / "docs" / "notes.md").read_text(encoding="utf-8").replace("\\\n", "")
    lines = re.findall(r"^   leaklab (.*)", manual.replace("minilm", encoder_folder()), re.MULTILINE)
    assert [leaklab(line.replace("today.csv", "store.parquet"))[0] for line in lines] == [1, 0, 0, 0]
    release = store.create_table("protected", pyarrow.parquet.read_table("protected.parquet"))
    assert release.schema.names == ["id", "embedding"]
    found = [release.search(query).distance_type("cosine").limit(1).to_list()[0] for query in np.load("queries.npy")]
    assert np.mean([each["id"] for each in found] == rows.id[:50]) > 0.9


@pytest.fixture
def sql():
    """A function that runs a statement in a new server, which listens only on a socket in its own folder."""
    if not (found := shutil.which("pg_ctl", path=os.environ.get("LEAKLAB_POSTGRES"))):
        pytest.skip("PostgreSQL is not installed; put its programs on PATH, or name their folder in LEAKLAB_POSTGRES.")
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *arguments, given=None):
            command = [Path(found).with_name(program), *arguments]
            options = {"cwd": folder, "user": user, "stdout": subprocess.PIPE, "text": True, "check": True}
            return subprocess.run(command, input=given, **options).stdout

        def execute(statement, given=None):
            return run("psql", "-XqAt", "-h", folder, "-U", "test", "-d", "postgres", "-c", statement, given=given)

        shutil.chown(folder, user or os.geteuid())
        run("initdb", "--no-sync", "-U", "test", "data")
        run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", f"-c listen_addresses='' -k {folder}")
        try:
            if not execute("SELECT name FROM pg_available_extensions WHERE name = 'vector'"):
                pytest.skip("This PostgreSQL lacks the extension pgvector.")
            execute("CREATE EXTENSION vector")
            yield execute
        finally:
            run("pg_ctl", "stop", "-D", "data", "-m", "immediate")


def test_a_round_trip_through_pgvector(leaklab, sql):
    sql("CREATE TABLE chunks (id integer, who text, page integer, embedding vector(16))")
    sql("COPY chunks FROM STDIN CSV", STORED.to_csv(index=False, header=False))
    rows = (
        "SELECT id, jsonb_build_object('who', who, 'page', page) AS metadata, embedding FROM chunks ORDER BY who DESC"
    )
    Path("export.csv").write_text(sql(f"COPY ({rows}) TO STDOUT CSV HEADER"))
    protected(leaklab, "export.csv", "release.jsonl")
    sql("CREATE TABLE lines (line jsonb)")
    sql("COPY lines FROM STDIN", Path("release.jsonl").read_text())
    columns = "(line->>'id')::integer AS id, line->>'who' AS who, (line->>'embedding')::vector::real[] AS embedding"
    check_loaded(pd.read_json(io.StringIO(sql(f"SELECT json_agg(release) FROM (SELECT {columns} FROM lines) release"))))


@pytest.mark.parametrize("options", ["", "CSV", "CSV HEADER"])
def test_each_type_of_pgvector_is_read(sql, options):
    sql("CREATE TABLE chunks (id integer, who text, page integer, embedding vector(16))")
    sql("COPY chunks FROM STDIN CSV", STORED[:500].to_csv(index=False, header=False))
    dense = CHUNKS[:500] * ~NULL[:500, None]
    types = {"embedding": dense, "embedding::sparsevec": dense, "binary_quantize(embedding)": dense > 0}
    for column, expected in (types | {"embedding::halfvec": dense.astype("f2")}).items():
        export = sql(f"COPY (SELECT id, who, page, {column} FROM chunks ORDER BY id) TO STDOUT {options}")
        found = read_embeddings(File("export", export.encode()))
        np.testing.assert_array_equal(found.vectors, expected)
        np.testing.assert_array_equal(found.survey.missing, NULL[:500])
