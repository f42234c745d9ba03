"""Public credit data, which the project does not ship. These skip where it is absent."""

import pandas as pd
import pytest

import scorecard_report as sr
from tests.helpers import naive_scores, real, run, slow, statuses

pytestmark = pytest.mark.heavy
CHARGED_OFF = ["Charged Off", "Does not meet the credit policy. Status:Charged Off"]
FILES = {
    "german_credit.csv": ("creditability", "bad", 300, {}),
    "SouthGermanCredit.asc": ("kredit", 0, 300, {}),
    "taiwan_default.csv": ("default_payment_next_month", 1, 6636, {"id": "ID"}),
    "taiwan_default_two_headers.xlsx": ("default payment next month", 1, 6636, {"id": "ID"}),
    "hmeq.csv": ("BAD", 1, 1189, {}),
    "hmeq.sas7bdat": ("BAD", 1, 1189, {}),
    "heloc.csv": ("RiskPerformance", "Bad", 5459, {"special": [-7, -8, -9]}),
    "give_me_some_credit.csv.gz": ("SeriousDlqin2yrs", 1, 10_026, {}),
    "lending_club_2016.csv": ("Class", "bad", 517, {}),
    "lending_club_2018.csv.gz": (
        "loan_status",
        1,
        8082,
        {"date": "issue_d", "out_of_time_from": "2018-10-01"},
    ),
    "lending_club_sample_151cols.csv": ("loan_status", CHARGED_OFF, 243, {}),
    "auto_accepts.csv": (
        "bad",
        1,
        1196,
        {"id": "app_id", "weight": "weight", "incumbent": "bureau_score"},
    ),
    "bankloan_zh_gbk.csv": ("违约", 1, 198, {}),
    "bankloan_zh.xls": ("违约", 1, 183, {}),
}
# The rest are large, or are built by other tests too.
QUICK = (
    "german_credit.csv",
    "SouthGermanCredit.asc",
    "bankloan_zh_gbk.csv",
    "bankloan_zh.xls",
)


def build(name):
    target, bad, _, roles = FILES[name]
    return sr.build(real(name), target, bad=bad, **roles)


@pytest.mark.parametrize("name", [x if x in QUICK else slow(x) for x in FILES])
def test_every_file_builds_and_a_naive_scorer_agrees(name, tmp_path):
    pack = build(name)
    assert pack.tables["samples"]["bads"].sum() == FILES[name][2]
    assert pack.tables["samples"]["gini"].min() > 0.35
    assert statuses(pack)["signs"] == "pass"
    assert not {"id", "ID", "Unnamed: 0", "emp_title", "url"} & set(pack.card.characteristics)
    folder = pack.write(tmp_path / "pack", pdf=False)
    if ".csv" in name and "zh" not in name:
        rows = pd.read_csv(real(name), nrows=3000, keep_default_na=False, na_values=["", "NA"])
        assert (
            pack.card.score(real(name))[:3000].tolist()
            == naive_scores(folder / "tables/scorecard.csv", rows).tolist()
        )


@pytest.mark.parametrize(
    "names",
    [
        ("hmeq.csv", "hmeq.sas7bdat"),
        slow(("taiwan_default.csv", "taiwan_default_two_headers.xlsx")),
    ],
)
def test_one_table_in_two_formats(names):
    first, second = (build(name).card.points for name in names)
    pd.testing.assert_frame_equal(first, second)


def test_a_newcomer_gets_from_the_raw_export_to_a_sensible_pack(tmp_path):
    run(
        "init",
        real("lending_club_sample_151cols.csv"),
        "--target",
        "loan_status",
        "--out",
        tmp_path / "s.toml",
    )
    pack = sr.build(tmp_path / "s.toml")
    assert "fail" not in (statuses(pack)["leakage"], statuses(pack)["out_of_time"])
    assert pack.tables["samples"]["gini"].max() < 0.7
    assert pack.tables["samples"]["bads"].sum() == 243


def test_a_card_from_the_first_half_year_on_the_later_quarters():
    frame = pd.read_csv(real("lending_club_2018.csv.gz"))
    early = pd.to_datetime(frame["issue_d"]) < "2018-07-01"
    leaks = ["last_pymnt_amnt", "last_pymnt_amnt.1", "total_rec_late_fee"]
    card = sr.build(frame[early], "loan_status", id="id", date="issue_d", exclude=leaks).card
    pack = sr.validate(card, frame[~early], period="quarter")
    assert pack.tables["periods"]["period"].tolist() == ["2018 Q3", "2018 Q4"]
    assert statuses(pack)["maturity"] == "warn"
    assert pack.results.facts["recommendation"]["action"] == "watch"
