"""Tables have numbers in the text, findings lead to their evidence, and cited cells are marked."""

import re
from dataclasses import replace
from html import unescape

import numpy as np
import pandas as pd
import pypdf
import pytest

import scorecard_report as sr
from scorecard_report.documents.headers import with_scopes
from scorecard_report.documents.numbering import numbered
from scorecard_report.findings.checks import all_checks
from scorecard_report.results.results import Finding
from tests.helpers import SPLIT, book

MARKERS = '<!--see bads full--><!--cell 0--><figure><figcaption><h2><a class="see" href="#no">'
CITED = r'<td[^>]*[" ]cited"[^>]*>(.*?)</td>'


def text(markup):
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", markup)).split())


def links(markup):
    return re.findall(r'<a class="see" href="#([^"]+)">(.*?)</a>', markup)


def block(page, anchor):
    """From an id to the end of its table or figure."""
    return re.search(rf' id="{anchor}".*?</(table|figure)>', page, re.S)[0]


def check_row(page, code):
    rows = page.split('<section id="findings"')[1].split("</table>")[0].split("<tr")
    return next(row for row in rows if f'data-check="{code}"' in row)


def figures_marked(page, code):
    """The numbers in the marked cells of the first table that a finding leads to."""
    cells = re.findall(CITED, block(page, links(check_row(page, code))[0][0]), re.S)
    found = (re.search(r"(-?[\d,]*\.?\d+)(%?)", text(cell)) for cell in cells)
    return [float(one[1].replace(",", "")) / (100 if one[2] else 1) for one in found if one]


def people(rows, seed):
    frame = book(rows, seed)
    return frame.assign(sex=np.where(frame.index % 2, "f", "m"), old=frame["income"].fillna(0))


@pytest.fixture(scope="module")
def packs(built):
    frame = people(4000, 0)
    frame.loc[frame["opened"] >= "2024-07-01", "usage"] **= 0.3
    made = sr.build(
        pd.concat([frame, frame[:200]]),
        **SPLIT,
        incumbent="old",
        protected=["sex"],
        segments=["home"],
        characteristics={"income": {"label": MARKERS, "cuts": [15_000, 30_000, 40_000]}},
        rejects=people(600, 2).drop(columns="bad"),
        margin=0.1,
        loss_given_default=0.6,
        responses=[
            {"finding": "bads", "decision": "to_fix", "due": "2020-01-01", "by": "A", "text": "B"}
        ],
    )
    new = book(2000, seed=1, intercept=-0.7).assign(usage=lambda f: f["usage"] ** 0.3)
    new.loc[:99, "home"] = "boat"
    used = new.assign(live=built.card.score(new) + (new.index % 9 == 0), taken="approved")
    return {
        "build": made,
        "validation": sr.validate(built.card, used, production_score="live", decision="taken"),
        "monitoring": sr.validate(built.card, new.drop(columns="bad")),
        "recalibration": sr.recalibrate(built.card, new.drop(columns="opened")),
    }


@pytest.fixture(scope="module")
def reports(packs):
    return {job: pack.render("report.html.j2", paper=True) for job, pack in packs.items()}


def test_every_check_declares_its_evidence():
    assert [code for code, one in all_checks().items() if not one.cites] == []


def test_numbers_are_text_in_page_order(reports):
    for page in reports.values():
        for tag, word in (("caption", "Table "), ("figcaption", "Figure "), ("h2", "")):
            found = re.findall(rf'<{tag}\b[^>]*><span class="number">(.*?)</span>', page)
            assert found == [f"{word}{n + 1}" for n in range(page.count(f"<{tag}"))]


def test_a_table_keeps_its_id_and_one_with_no_caption_has_no_number():
    bare = '<div class="table"><table><tbody></tbody></table></div>'
    own = '<div class="table wide" id="mine"><div><table><caption>%sA</caption></table></div></div>'
    assert numbered(bare + own % "") == bare + own % '<span class="number">Table 1</span> '


def test_every_assessed_finding_leads_to_what_its_link_names(packs, reports):
    for job, page in reports.items():
        ids = re.findall(r' id="([^"]+)"', page)
        assert len(ids) == len(set(ids))
        for anchor, words in links(page):
            number = re.search(rf' id="{anchor}".*?<span class="number">(.*?)<', page, re.S)[1]
            assert words in (number, f"section {number}")
        for found in packs[job].results.findings:
            led = links(check_row(page, found.code))
            if found.status == "not_assessed":
                assert not led
            elif found.raised and found.code != "statements":
                assert led[0][0].startswith(("table", "figure")), (job, found.code)
            elif found.code != "overdue_fixes":  # whose section is that of this table
                assert len(led) == 1, (job, found.code)
        for printed in re.findall(r'<p class="finding">.*?</p>', page.split('id="data"')[0], re.S):
            assert links(printed) or "not_assessed" in printed or "statements" in printed


# The checks whose figure is that of one cell.
ROUNDING = {"bads": 0.5, "calibration_slope": 0.005, "proxies": 0.005, "approval_ratio": 0.005}
ITSELF = {
    *ROUNDING,
    "out_of_time",
    "overlap",
    "duplicate_rows",
    "duplicate_ids",
    "gini_level",
    "incumbent",
    "concentration",
    "score_psi",
    "characteristic_psi",
    "unseen_values",
    "cutoffs",
    "reconciliation",
    "overruled_share",
    "drift_since_earlier",
    "gini_since_earlier",
}


@pytest.mark.parametrize("job", ["build", "validation", "recalibration"])
def test_a_marked_cell_holds_the_observed_figure(packs, job, monkeypatch):
    monkeypatch.setattr(Finding, "raised", True)  # so that every finding has its cells marked
    page = packs[job].render("report.html.j2", paper=True)
    findings = packs[job].results.findings
    judged = {f.code: f.observed for f in findings if f.observed and f.status != "not_assessed"}
    assert len(judged.keys() & ITSELF) >= 7
    for code in judged.keys() & ITSELF:
        near = pytest.approx(judged[code], abs=ROUNDING.get(code, 0.00051))
        assert near in figures_marked(page, code), code


def test_a_ratio_has_both_its_figures_marked(packs, reports):
    for job, code, worked_out in (
        ("validation", "calibration", lambda pd, rate: rate / pd),
        ("recalibration", "changed_decisions", lambda *shares: sum(shares)),
    ):
        observed = packs[job].findings.set_index("code")["observed"][code]
        assert worked_out(*figures_marked(reports[job], code)) == pytest.approx(observed, rel=0.01)


def test_only_warnings_and_failures_mark_cells_and_each_table_says_so(packs, reports):
    for job, page in reports.items():
        raised = set(packs[job].findings.query("status in ('warn', 'fail')")["title"])
        for table, after in re.findall(r"(<table.*?</table>)(?=(.{400}|.*))", page, re.S):
            key = re.match(r'\s*<p class="note">\s*Boxed cells[^:]*: (.*?)\.\s*</p>', after, re.S)
            assert bool(key) == bool(re.search(CITED, table, re.S))
            assert not key or set(text(key[1]).split("; ")) <= raised


def test_a_finding_about_a_characteristic_leads_to_its_own_table(packs, reports):
    page, terms = reports["build"], packs["build"].results.card.terms
    blocks = re.findall(r'id="characteristic-(\d+)"[^>]*>\s*<h3>(.*?)</h3>', page)
    assert [(int(n), unescape(name)) for n, name in blocks] == [
        (n, term.label) for n, term in enumerate(terms, 1)
    ]
    assert f"{MARKERS}: bins" in unescape(block(page, links(check_row(page, "thin_bins"))[0][0]))
    assert "Usage: share" in block(page, links(check_row(page, "characteristic_psi"))[-1][0])


def test_the_committee_paper_links_to_its_own_tables_or_names_the_section(packs):
    page = packs["build"].render("committee.html.j2", paper=True)
    assert links(page)
    assert all(f">{words}</span>" in block(page, anchor) for anchor, words in links(page))
    assert "See “Data” in the model document." in page


def test_a_check_that_declares_nothing_leads_to_its_section(built, monkeypatch):
    monkeypatch.setitem(all_checks(), "signs", replace(all_checks()["signs"], cites=()))
    page = built.render("report.html.j2", paper=True)
    assert links(check_row(page, "signs")) == [("regression", "section 6")]


def test_the_pdf_gives_the_page_of_each_table(demo):
    reader = pypdf.PdfReader(demo / "pack/report.pdf")
    pages = [page.extract_text() for page in reader.pages[:3]]
    cited = re.findall(r"(Table|Figure)\s+(\d+)\s*,\s+page\s+(\S+?)\s*[.;)]", " ".join(pages))
    assert len(cited) > 5
    for kind, number, page in cited:
        target = reader.named_destinations[f"{kind.lower()}-{number}"]
        assert reader.get_destination_page_number(target) + 1 == int(page)


def luminance(colour):
    parts = np.array(list(bytes.fromhex(colour))) / 255
    linear = np.where(parts <= 0.04045, parts / 12.92, ((parts + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722]


def test_shades_follow_their_key_and_leave_the_text_legible(reports):
    page, seen = reports["build"], set()
    for caption in ("PSI by characteristic", "Correlations between"):
        table, notes = page.split(caption)[1].split("</div>")[0].split("</table>")
        steps = [float(step) for step in re.findall(r'shade\d">≥ ([\d.]+)', notes)]
        for shade, figure in re.findall(r'<td(?: class="(?:shade(\d))?[^"]*")?>(-?[\d.]+)<', table):
            assert int(shade or 0) == sum(abs(float(figure)) >= step for step in steps)
            seen.add(shade)
    assert {"", "4"} < seen
    shades = [luminance(c) for c in re.findall(r"shade\d \{ background: #(\w+)", page)]
    assert len(shades) == 4 and shades == sorted(shades, reverse=True)
    assert (min(shades) + 0.05) / (luminance("1d2329") + 0.05) >= 4.5


def test_header_cells_have_a_scope_and_words(packs, reports):
    for page in (*reports.values(), packs["build"].render("committee.html.j2", paper=True)):
        for attributes, words in re.findall(r"<th\b([^>]*)>(.*?)</th>", page, re.S):
            assert attributes.count("scope=") == 1 and text(words)
    assert with_scopes("<thead><th> </th><th>A</th></thead>") == (
        '<thead><td></td><th scope="col">A</th></thead>'
    )
