"""Settings that do not fit the data get a message, and none is dropped in silence."""

import numpy as np
import pytest

import scorecard_report as sr
from scorecard_report.settings import Settings, read_settings
from tests.helpers import book


@pytest.fixture(scope="module")
def frame():
    return book(1000)[["opened", "usage", "home", "bad"]].assign(rooms=np.arange(1000) % 3)


def test_a_second_spelling_of_a_column_cannot_drop_its_exclusion(frame):
    own = {"home": {"exclude": True}, "Home": {"label": "Housing"}}
    with pytest.raises(sr.ScorecardError, match="'home', so 'exclude' would be lost"):
        sr.fit(frame, "bad", characteristics=own)


def test_a_second_spelling_may_overrule_the_same_setting(frame):
    own = {"usage": {"cuts": [0.3]}, "Usage": {"cuts": [0.6]}}
    card = sr.fit(frame, "bad", characteristics=own, only=["usage"])
    alone = sr.fit(frame, "bad", characteristics={"usage": {"cuts": [0.6]}}, only=["usage"])
    assert card.score(frame).equals(alone.score(frame))


@pytest.mark.parametrize("own", [{"cuts": [1]}, {"type": "number"}])
def test_dates_are_not_numbers(frame, own):
    with pytest.raises(sr.ScorecardError, match="opened: the column holds dates"):
        sr.fit(frame, "bad", characteristics={"opened": own})


def test_no_groups_of_numbers_leave_one_group(frame):
    card = sr.fit(frame, "bad", characteristics={"rooms": {"groups": []}})
    assert "rooms" not in card.characteristics


@pytest.mark.parametrize(("key", "value"), [("separator", "§"), ("encoding", "hex")])
def test_a_format_that_cannot_be_read(frame, tmp_path, key, value):
    frame.to_csv(tmp_path / "loans.csv", index=False)
    with pytest.raises(sr.ScorecardError, match=rf"data\.{key}"):
        sr.fit(tmp_path / "loans.csv", "bad", **{key: value})


def test_a_file_name_may_start_with_a_tilde(tmp_path):
    (tmp_path / "s.toml").write_text('[data]\npath = "~loans.csv"\n')
    assert read_settings(tmp_path / "s.toml").data.path == tmp_path / "~loans.csv"


def test_a_table_in_place_of_a_list():
    rule = {"column": "usage", "below": 0, "reason": "Impossible"}
    with pytest.raises(sr.ScorecardError, match="exclusions"):
        Settings().changed(exclusions=[rule]).changed(exclusions=rule)


def test_a_misspelt_key_of_an_entry_is_offered_that_entry_s_keys():
    with pytest.raises(sr.ScorecardError, match="Did you mean 'decision'"):
        Settings().changed(sign_off=[{"role": "Chair", "decison": "Approved"}])
