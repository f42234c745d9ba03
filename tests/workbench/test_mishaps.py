"""Faults, missing files and changes elsewhere leave a workbench that works and tells the truth."""

import pytest

import scorecard_report as sr
from scorecard_report.workbench import state
from scorecard_report.workbench.routes import Desk
from tests.workbench.bench import LOANS, drawn, move, opened, unopened
from tests.workbench.test_server import ask

FEW = LOANS[:1500]


def failing(*_):
    raise KeyError("unforeseen")


def test_an_unforeseen_error_is_shown_and_leaves_the_last_card(
    tmp_path, monkeypatch, serve, caplog
):
    bench = opened(tmp_path, FEW)
    text, card = bench.path.read_text(), bench.figures.summary.card
    address = serve(bench).address
    edit = {"move": "take_out", "name": "usage", "revision": bench.revision}
    monkeypatch.setattr(state, "Figures", failing)
    status, page, _ = ask(address, "edit", edit, Origin=address.rsplit("/", 2)[0])
    assert status == 422 and "has a fault (KeyError)" in page and "unforeseen" in caplog.text
    assert bench.path.read_text() == text and bench.figures.live.fitted.scaled.card == card

    with bench.working():
        bench.path.write_text(text + "[scaling]\npdo = 20\n")
        bench.catch_up()
        assert "KeyError" in bench.fault
        monkeypatch.undo()
        bench.path.write_text(text + "[scaling]\npdo = 30\n")
        bench.catch_up()
    assert not bench.fault and bench.figures.summary.card.scale.pdo == 30


def test_a_fault_clears_once_the_file_that_was_lacking_is_there(tmp_path):
    bench = unopened(tmp_path, FEW, '[style]\nlogo = "logo.svg"')
    bench.catch_up()
    turn = bench.turn
    bench.catch_up()
    assert "style.logo" in bench.fault and bench.turn == turn
    (tmp_path / "logo.svg").write_text("<svg/>")
    bench.catch_up()
    assert bench.figures and not bench.fault


def test_a_new_predecessor_is_followed_and_its_codes_stay_out_of_the_file(tmp_path):
    def build_earlier(code):
        coded = {"income": {"reason_code": code}}
        earlier = sr.build(FEW[["income", "bad"]], "bad", characteristics=coded)
        earlier.write(tmp_path / "earlier", pdf=False)

    build_earlier("OLD")
    bench = opened(tmp_path, FEW, '[document]\npredecessor = "earlier"')
    card = move(bench, "words", "income", label="Pay", reason_code="OLD")
    assert "OLD" not in bench.path.read_text()
    build_earlier("NEW")
    bench.catch_up()
    assert bench.figures.summary.card.digest == sr.build(bench.path).card.digest != card.digest


def test_an_edit_aimed_at_bins_that_have_since_changed_is_refused(tmp_path):
    bench = opened(tmp_path, FEW, "[characteristics.income]\ncuts = [25000, 35000, 45000]")
    seen = len(bench.figures.fitted.binned.candidates["income"].bins.listed)
    assert f'data-bins="{seen}"' in drawn(bench, view="column", name="income")
    move(bench, "join", "income", index=0, bins=seen)
    with pytest.raises(sr.ScorecardError, match="changed the bins"):
        move(bench, "join", "income", index=1, bins=seen)

    revision = bench.revision
    LOANS[:1200].to_csv(tmp_path / "loans.csv", index=False)
    with pytest.raises(state.Outdated):
        bench.require(revision)


def test_a_page_that_needs_rows_says_that_their_file_is_gone(tmp_path):
    bench = unopened(tmp_path, FEW)
    FEW.to_parquet(tmp_path / "loans.parquet")
    bench.path.write_text(bench.path.read_text().replace(".csv", ".parquet"))
    bench.catch_up()
    (tmp_path / "loans.parquet").unlink()
    bench.catch_up()
    page = Desk(bench).refresh({"view": "cutoffs"}, {}).body.decode()
    assert "cannot be fitted as it now is" in page and bench.figures.summary.card.digest in page
    assert "Try other cut-offs" not in page


def test_a_reason_keeps_its_lines_and_a_fixed_list_offers_no_tests(tmp_path):
    bench = opened(tmp_path, FEW, '[selection]\nonly = ["income", "usage"]')
    move(bench, "words", "income", reason="First\nSecond")
    page = drawn(bench, view="column", name="income")
    assert ">First\nSecond</textarea>" in page
    assert "Take out" in page and "Let the tests decide" not in page


def test_a_translation_that_breaks_meanwhile_leaves_the_pages_in_english(tmp_path):
    header = 'msgid ""\nmsgstr "Language: de\\n"\n\n'
    (tmp_path / "de.po").write_text(header + 'msgid "Undo"\nmsgstr "Zurück"\n', encoding="utf-8")
    bench = opened(tmp_path, LOANS[:1500], '[document]\nlanguage = "de.po"')
    assert ">Zurück<" in drawn(bench, view="points")
    (tmp_path / "de.po").unlink()
    assert ">Undo<" in drawn(bench, view="points")
