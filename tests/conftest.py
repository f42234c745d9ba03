import gc
import os
import shutil

import pytest
from filelock import FileLock
from hypothesis import settings
from threadpoolctl import threadpool_limits

import scorecard_report as sr
from tests.helpers import RULES, SPLIT, awkward_book, book, need, ruled_book, run
from tests.tricky import tricky_pack

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")
# The tests' JVMs are too short-lived to repay the optimising compiler.
os.environ.setdefault("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
gc.set_threshold(50_000)  # as the command line does

# These take longest, so they start first and no worker is left with one at the end.
LONGEST = ("browser", "spark", "engines", "workbench")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file stays on one worker, so that its fixtures are made once."""
    for item in items:
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(f"{item.path.parent.name}.{item.path.stem}"))
    items.sort(key=lambda item: item.get_closest_marker("xdist_group").args[0] not in LONGEST)


def pytest_collection_finish():
    gc.freeze()  # the libraries are loaded, and need never be searched again
    threadpool_limits(1)  # the other workers have the other cores


@pytest.fixture
def no_folds(monkeypatch):
    """Builds skip cross-validation, a fifth of their time. For tests that never look at it."""
    monkeypatch.setattr("scorecard_report.pipeline.building.cross_validate", lambda *_: "too_few")


@pytest.fixture
def no_exports(monkeypatch):
    """Packs get no `deploy/` and an empty workbook, which are over half of writing one."""
    monkeypatch.setattr(sr.Pack, "_deployable", lambda *_: {})
    monkeypatch.setattr("scorecard_report.documents.workbook.workbook", lambda *_: b"")


@pytest.fixture(scope="session")
def loans(tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "loans.csv"
    book().to_csv(path, index=False)
    return path


@pytest.fixture(scope="session")
def built(loans):
    return sr.build(loans, **SPLIT, margin=0.1, loss_given_default=0.6)


@pytest.fixture(scope="session")
def ruled():
    return sr.build(ruled_book(), **SPLIT, rules=RULES, margin=0.1, loss_given_default=0.6)


@pytest.fixture(scope="session")
def written(built, tmp_path_factory):
    """A pack without PDFs. Read it; to change it, take `pack`."""
    return built.write(tmp_path_factory.mktemp("written") / "pack", pdf=False)


@pytest.fixture
def pack(written, tmp_path):
    return shutil.copytree(written, tmp_path / "pack")


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """Built once for all workers, at a fixed time."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "demo"
    with FileLock(folder.with_suffix(".lock")), pytest.MonkeyPatch.context() as patch:
        patch.setenv("SOURCE_DATE_EPOCH", "1750000000")
        if not (folder / "pack").exists():
            run("demo", "--out", folder)
    return folder


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    frame, options = awkward_book()
    made = sr.build(frame, **options, range=[200, 560])
    assert len(made.card.characteristics) >= 7
    return frame, made.write(tmp_path_factory.mktemp("awkward") / "pack", pdf=False)


@pytest.fixture(scope="session")
def tricky(tmp_path_factory):
    return tricky_pack(tmp_path_factory.mktemp("tricky"))


@pytest.fixture(scope="session")
def jpmml():
    """One JVM for every model."""
    need("java")
    from jpmml_evaluator.py4j import Py4JBackend

    yield Py4JBackend()
    Py4JBackend.destroyGateway()
