"""The import rules that follow from the list of studies. `make lint` checks the order of the shared layers."""

import ast
import re
import tomllib

import grimp
import pytest

from core.base import paths
from core.studies import LISTED, STUDIES

PACKAGES = {name: re.match(r"\w+", path)[0] for name, path in zip(STUDIES, LISTED, strict=True)}
SOURCE = [paths.ROOT / "app.py", *(paths.ROOT / "core").rglob("*.py"), *(paths.ROOT / "pages").rglob("*.py")]
# A workflow may be about one study, and so may the command of the same name.
WORKFLOWS = [
    paths.ROOT / "core" / layer / file.name
    for file in (paths.ROOT / "core" / "workflows").glob("[!_]*.py")
    for layer in ("workflows", "cli")
]


@pytest.fixture(scope="module")
def graph():
    return grimp.build_graph("core", "pages", include_external_packages=True, cache_dir=None)


@pytest.fixture(scope="module")
def layers():
    contract = tomllib.loads((paths.ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"][0]
    return [f"core.{name}" for layer in contract["layers"] for name in layer.split(" | ")]


def within(module, package):
    return f"{module}.".startswith(f"{package}.")


def test_every_module_has_a_layer_or_is_a_study(graph, layers):
    entry_points = {"core.__main__", "core._launch", "core._package"}
    assert graph.find_children("core") - entry_points == {*layers, *(f"core.{name}" for name in PACKAGES.values())}


@pytest.mark.parametrize("package", sorted(set(PACKAGES.values())))
def test_a_study_is_imported_by_its_page_and_workflows_alone_and_imports_nothing_above_it(graph, layers, package):
    modules = {module for module in graph.modules if within(module, f"core.{package}")}
    pages = {f"pages.{STUDIES[name].file.removesuffix('.py')}" for name in STUDIES if PACKAGES[name] == package}
    assert {other for each in modules for other in graph.find_modules_that_directly_import(each)} <= {
        *modules,
        *pages,
        *(f"core.{file.parent.name}.{file.stem}" for file in WORKFLOWS),
        "core",
    }
    imported = {other for each in modules for other in graph.find_modules_directly_imported_by(each)}
    above = layers[: layers.index("core.contract")]
    assert not [module for module in imported if any(within(module, layer) for layer in above)]


def test_studies_that_share_a_package_do_not_import_each_other(graph):
    homes = [f"core.{path.partition(':')[0].removesuffix('.study')}" for path in LISTED]
    for importer, imported in ((first, second) for first in homes for second in homes if first != second):
        assert not graph.chain_exists(importer, imported, as_packages=True)


def test_only_an_engine_imports_torch(graph):
    importers = {module for module in graph.find_modules_that_directly_import("torch") if ".engine." not in module}
    assert importers == {"core.runs.runner"}


def mentions(file, study):
    """A name such as `cut` is also an ordinary word, so it counts only as a whole string or in code markup.

    Another study may have a part of the same name, as `noise` is also a defence of embeddings.
    """
    text = file.read_text(encoding="utf-8")
    strings = {node.value for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Constant)}
    marks = (
        study.spec.__name__,
        study.title,
        study.path,
        f"`{study.name}`",
        f"study {study.name}",
    )
    own_names = {name for other in STUDIES.values() if PACKAGES[other.name] in file.parts for name in other.titles}
    return study.name in strings - own_names or any(mark in text for mark in marks)


@pytest.mark.parametrize("name", STUDIES)
def test_nothing_outside_its_package_and_page_names_a_study(name):
    study, core = STUDIES[name], paths.ROOT / "core"
    allowed = {core / "studies.py", core / "__init__.py", paths.ROOT / "pages" / study.file, *WORKFLOWS}
    outside = [file for file in SOURCE if file not in allowed and core / PACKAGES[name] not in file.parents]
    assert not [file for file in outside if mentions(file, study)]
    assert mentions(core / "__init__.py", study)
