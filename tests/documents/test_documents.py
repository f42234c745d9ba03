import json
import os
import re
import subprocess
from functools import cache
from html import unescape

import numpy as np
import openpyxl
import pandas as pd
import pypdf
import pytest

import scorecard_report as sr
from scorecard_report.results.declared.record import STATUSES
from tests.helpers import AWKWARD, ROLES, SPLIT, awkward_book, book, command, need

PIXEL = bytes.fromhex(
    "89504e470d0a1a0a0000000d49484452000000010000000108000000003a7e9b550000000a49444154789c636000000002000148afa4710000000049454e44ae426082"
)


@cache
def pages(pdf):
    text = subprocess.check_output([need("pdftotext"), "-layout", pdf, "-"], encoding="utf-8")
    return [" ".join(page.split()) for page in text.split("\f")[:-1]]


def visible(html):
    text = re.sub(r"(?s)<(style|script)\b.*?</\1>", "", html.read_text(encoding="utf-8"))
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", text)).split())


def test_html_pdf_excel_csv_and_json_agree(demo):
    pack = demo / "pack"
    results = json.loads((pack / "results.json").read_bytes())
    sheets = pd.read_excel(pack / "tables.xlsx", sheet_name=None, engine="openpyxl")
    for name, rows in results["tables"].items():
        expected = pd.DataFrame(rows).select_dtypes("number")
        for found in (sheets[name], pd.read_csv(pack / f"tables/{name}.csv")):
            np.testing.assert_allclose(found[expected.columns].astype(float), expected, rtol=1e-12)
    tables, model = results["tables"], sr.load(pack).characteristics
    lines = [
        f"{r['gini']:.3f} {r['gini_lower']:.3f} to {r['gini_upper']:.3f} {r['ks']:.3f}"
        for r in tables["samples"][1:]
    ]
    lines += [f"{r['gini']:.3f} – {r['ks']:.3f}" for r in tables["samples"][:1]]  # development
    lines += [
        f"{r['characteristics']} {r['gini']:.3f} {r['gini_error']:.3f}" for r in tables["folds"]
    ]
    lines += [
        f"{r['goods']:,} {r['bads']:,} {r['bad_rate']:.2%} "
        f"{r['woe']:z.3f} {r['woe_lower']:z.2f} to {r['woe_upper']:z.2f} "
        f"{r['iv']:.4f} {r['points']:+}".replace("+0", "0")
        for r in tables["bins"]
        if r["characteristic"] in model
    ]
    lines += [f"{r['coefficient']:.6f} {r['std_error']:.4f}" for r in tables["coefficients"]]
    zones = [f"{r['exposure']:,.0f} {r['loss']:,.0f} {r['profit']:,.0f}" for r in tables["zones"]]
    lines += [*zones, *(f["message"] for f in results["findings"] if f["status"] == "warn")]
    for document in (visible(pack / "report.html"), " ".join(pages(pack / "report.pdf"))):
        assert [line for line in lines if line not in document] == []
    assert all(line in " ".join(pages(pack / "committee.pdf")) for line in zones)
    assert {f["status"] for f in results["findings"]} <= set(STATUSES)


def test_the_pdf_is_fit_to_file(demo):
    pack = demo / "pack"
    for name in ("report.pdf", "committee.pdf"):
        text, digest = pages(pack / name), sr.load(pack).digest
        for number, page in enumerate(text, 1):
            assert digest in page
            assert f"Page {number} of {len(text)}" in page
            assert not re.search(r"\b(nan|inf)\b|\{[{%]", page)
    reader = pypdf.PdfReader(pack / "report.pdf")
    assert {"Summary", "Appendix"} <= {
        item.title.split()[-1] for item in reader.outline if isinstance(item, dict)
    }
    for name in ("model.json", "results.json", "settings.toml"):
        assert reader.attachments[name] == [(pack / name).read_bytes()]
    assert "Not yet supplied: owner" in pages(pack / "report.pdf")[0]


@pytest.fixture(scope="module")
def troubled(tmp_path_factory):
    """Nearly everything is wrong with this one, and it has a house style and awkward names."""
    folder, (frame, options) = tmp_path_factory.mktemp("troubled"), awkward_book(3000)
    rng, late = np.random.default_rng(0), frame["opened"] >= "2024-07-01"
    frame["leak_" * 12] = np.where(late, -9, 2.3 * frame["bad"] + rng.standard_normal(len(frame)))
    frame["sex"] = rng.random(len(frame)) < 0.3 + 0.3 * frame["bad"]
    frame["long"] = [
        f"{i:03} " + "a very long level " * 2
        for i in rng.integers(0, 15, len(frame)) + 3 * frame["bad"]
    ]
    frame.loc[late, ["home", "bad"]] = pd.DataFrame(
        {"home": "boat", "bad": (rng.random(len(frame)) < 0.5) * 1}
    )
    (folder / "logo.png").write_bytes(PIXEL)
    document = {
        "name": "A long name for a model " * 8,
        "purpose": "![x](file:///etc/hostname) <img src=x>",
        "sign_off": [{"role": "Member " * 9}] * 12,
    }
    style = {"logo": folder / "logo.png", "accent": "#7a1450", "paper": "Letter"}
    more = {
        "out_of_time_from": "2024-07-01",
        "force_in": ["leak_" * 12, "sex"],
        "incumbent": "noise",
        "margin": 0.1,
        "loss_given_default": 0.5,
    }
    return sr.build(frame, **options, **more, document=document, style=style).write(folder / "pack")


@pytest.mark.heavy
def test_bad_news_is_on_page_one_of_a_short_committee_paper(troubled):
    failed = [
        f
        for f in json.loads((troubled / "results.json").read_bytes())["findings"]
        if f["status"] == "fail"
    ]
    assert len(failed) >= 6
    for name in ("report.pdf", "committee.pdf"):
        assert all(f["title"] in pages(troubled / name)[0] for f in failed)
    assert len(pages(troubled / "committee.pdf")) <= 4


@pytest.mark.heavy
def test_both_pdfs_are_pdf_a_3u_in_chinese_too(demo, troubled, tmp_path):
    files = [
        pack / name
        for pack in (demo / "pack", troubled)
        for name in ("report.pdf", "committee.pdf")
    ]
    files += [sr.export(demo / "pack", tmp_path / "zh.pdf", document="committee", language="zh")]
    output = subprocess.run(
        [need("verapdf"), "--flavour", "3u", "--format", "text", *files],
        capture_output=True,
        text=True,
    ).stdout
    assert [line.split()[0] for line in output.splitlines()] == ["PASS"] * 5


@pytest.mark.heavy
def test_house_style_and_users_text(troubled):
    html, reader = (
        (troubled / "report.html").read_text(encoding="utf-8"),
        pypdf.PdfReader(troubled / "report.pdf"),
    )
    assert (reader.pages[0].mediabox.width, len(reader.pages[0].images)) == (612, 1)
    assert "#7a1450" in html
    assert not re.search(r"<script>alert|<img src=x|<img[^>]*file:", html)
    for document in (visible(troubled / "report.html"), " ".join(pages(troubled / "report.pdf"))):
        assert [level for level in AWKWARD if level not in document] == []
    for path in troubled.rglob("*.csv"):
        assert not re.search(r'(?m)(^|,)"?=', path.read_text(encoding="utf-8")), path


@pytest.mark.heavy
def test_no_text_runs_off_the_page(troubled):
    boxes = subprocess.check_output(
        [need("pdftotext"), "-bbox", troubled / "report.pdf", "-"], encoding="utf-8"
    )
    assert max(map(float, re.findall(r'xMax="([\d.]+)"', boxes))) < 612 - 45


def test_hundreds_of_levels_are_cut_short_in_a_bin_table_and_whole_in_the_points():
    rng = np.random.default_rng(0)
    level = rng.integers(0, 600, 60_000)
    pack = sr.build(
        pd.DataFrame(
            {"x": [f"L{i}" for i in level], "bad": rng.random(60_000) < 0.05 + 0.4 * (level % 2)}
        ),
        "bad",
        max_bins=2,
    )
    assert pack.tables["scorecard"]["value"].nunique() == 600
    before, points = pack.render("report.html.j2", paper=True).split("This table is the model")
    assert re.search(r"L\d+; … \(\+\d{3}\)", before)
    assert len(set(re.findall(r"\bL\d+(?=[;<])", points))) == 600


@pytest.mark.usefixtures("no_folds", "no_exports")
def test_own_templates_override_ours(tmp_path):
    (tmp_path / "sections").mkdir()
    own = tmp_path / "sections/purpose.html.j2"
    own.write_text("<p>Zweck: {{ card.terms | length }} Merkmale</p>")
    pack = sr.build(book(), **ROLES, templates=tmp_path)
    assert "Zweck: 4 Merkmale" in pack.render("report.html.j2", paper=False)
    for text, message in (
        ("{{ nothing }}", "purpose.html.j2, line 1"),
        ('<img src="file:///nowhere.png">', "only data: URLs"),
    ):
        own.write_text(text)
        os.utime(own, (len(text), len(text)))
        with pytest.raises(sr.ScorecardError, match=message):
            pack.write(tmp_path / "pack")


def test_without_pango_the_html_is_written_with_the_install_line(loans, tmp_path):
    (tmp_path / "weasyprint.py").write_text("raise OSError('cannot load library libpango-1.0-0')")
    build = command("build", loans, "--target", "bad", "--out", tmp_path / "pack")
    done = subprocess.run(
        build, env=os.environ | {"PYTHONPATH": str(tmp_path)}, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr.count("Pango is not installed. Run: ")) == (0, 1)
    assert sr.verify(tmp_path / "pack").ok
    assert [path.name for path in (tmp_path / "pack").glob("report.*")] == ["report.html"]


@pytest.mark.slow
def test_a_missing_font_is_named_instead_of_printing_boxes(tmp_path, monkeypatch):
    (tmp_path / "fonts.conf").write_text("<fontconfig></fontconfig>")
    monkeypatch.setenv("FONTCONFIG_FILE", str(tmp_path / "fonts.conf"))
    with pytest.warns(UserWarning, match="收.*fonts-noto-cjk"):
        sr.build(book().rename(columns={"income": "收入"}), **SPLIT).write(tmp_path / "pack")
    assert not list((tmp_path / "pack").glob("*.pdf"))


def test_the_workbook_is_formatted_and_holds_no_formula_of_the_users(awkward):
    workbook = openpyxl.load_workbook(awkward[1] / "tables.xlsx")
    for sheet in workbook.worksheets[1:]:
        assert sheet.freeze_panes == "A2"
        assert not [cell for row in sheet.iter_rows() for cell in row if cell.data_type == "f"]
    header = [cell.value for cell in workbook["bins"][1]]
    assert workbook["bins"].cell(2, header.index("bad_rate") + 1).number_format == "0.00%"


def test_no_page_but_a_sections_last_ends_a_quarter_empty(demo):
    found = pypdf.PdfReader(demo / "pack/report.pdf")
    opening = {
        found.get_destination_page_number(x) for x in found.outline if not isinstance(x, list)
    }
    words = [need("pdftotext"), "-bbox", demo / "pack/report.pdf", "-"]
    sheets = subprocess.run(words, capture_output=True, text=True, check=True).stdout.split(
        "<page "
    )
    top, foot = 54, 791  # of the type area of A4, in points
    for number, sheet in enumerate(sheets[1:-1]):
        lowest = max(y for y in map(float, re.findall(r'yMax="([\d.]+)"', sheet)) if y < foot)
        assert foot - lowest < (foot - top) / 4 or number + 1 in opening, number + 1
