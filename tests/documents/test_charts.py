"""Charts can be read alone: labels keep apart, samples differ, and values are the tables'."""

import re
from itertools import combinations, pairwise
from xml.etree.ElementTree import fromstring

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ImageFont

from scorecard_report.documents import html
from scorecard_report.documents.charts.text import spaced_out, width_of, wrapped
from scorecard_report.settings.document import Style
from tests.helpers import ROOT

SVG = "{http://www.w3.org/2000/svg}"
FONT = ImageFont.truetype(ROOT / "templates/fonts/SourceSans3-Regular.woff", 100)
SAMPLES = ("development", "holdout", "out_of_time", "current")
NAMES = {
    "intervals": [f"{i * 125_000:,} to < {(i + 1) * 125_000:,}" for i in range(20)],
    "lists": ["; ".join(f"WHOLESALE & <retail> {i}{k}" for k in range(12)) for i in range(15)],
    "alike": [f"{'Manufacture of machinery ' * 6}{i}" for i in range(4)],
    "chinese": ["个体工商户；私营企业主；自由职业者；" * i + "其他" for i in range(6)],
    "unbroken": ["W" * 80, "m" * 80],
}


@pytest.fixture(scope="module")
def draw(tmp_path_factory):
    folder = tmp_path_factory.mktemp("templates")
    calls = {
        "bins": 'chart.bins("Bins", table, alone=width)',
        "plot": 'chart.drawing("Plot", lines, _("Across"), x, y, y2, width, 170, marks)',
    }
    for name, call in calls.items():
        text = '{% import "chart.j2" as chart with context %}{{ ' + call + " }}"
        (folder / f"{name}.svg.j2").write_text(text)
    shared = {"style": Style(), "w": html.words(), "y2": None, "marks": (), "y": "percent"}
    return lambda name, **given: fromstring(html.render(f"{name}.svg.j2", folder, **shared | given))


@pytest.fixture(scope="module")
def page(built):
    return built.render("report.html.j2", paper=False)


def table_of(names, kinds=None, samples=SAMPLES[:3]):
    """Every sample has the same figures, so that their marks would hide one another."""
    return [
        {"sample": sample, "bin": i, "label": name, "kind": kinds[i] if kinds else "category"}
        | {"share": 1 / len(names), "bad_rate": 0.0123 * (i + 1), "woe": 1 - 0.37 * i}
        for sample in samples
        for i, name in enumerate(names)
    ]


def boxes(node, down=0):
    """Where each text's ink is, by the font itself. It has no Chinese, which is square."""
    moved = [float(n) for n in re.findall(r"-?[\d.]+", node.get("transform", ""))]
    if node.tag != f"{SVG}text":
        return [box for child in node for box in boxes(child, down + (moved[1] if moved else 0))]
    size = sum(10 if c > "\u2e80" else FONT.getlength(c) / 10 for c in node.text)
    back = size * {"start": 0, "middle": 0.5, "end": 1}[node.get("text-anchor", "start")]
    if moved:
        x, y = moved[0], moved[1] + down
        return [(x - 7.5, y - size + back, x + 2, y + back, node.text)]
    x, y = float(node.get("x")), float(node.get("y")) + down
    return [(x - back, y - 7.5, x - back + size, y + 2, node.text)]


def legible(svg):
    """Its words, if all are inside it and none touches another."""
    width, height = map(float, svg.get("viewBox").split()[2:])
    found = boxes(svg)
    assert [b for b in found if b[0] < 0 or b[1] < 0 or b[2] > width or b[3] > height] == []
    assert [
        (a[4], b[4])
        for a, b in combinations(found, 2)
        if a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
    ] == []
    return [box[4] for box in found]


def lines_in(node):
    return [path for path in node.findall(f"{SVG}path") if path.get("stroke-dasharray")]


def markers_in(node):
    return [p for p in node.findall(f"{SVG}path") if "m" in p.get("d") and not p.get("stroke")]


def centres(path):
    return [(float(x), float(y)) for x, y in re.findall(r"M([\d.]+) ([\d.]+)", path.get("d"))]


def data_of(page, caption):
    figure = next(one for one in re.findall("<figure.*?</figure>", page, re.S) if caption in one)
    table = re.search('<table class="data" hidden>(.*?)</table>', figure, re.S)[1]
    head, *rows = fromstring(f"<table>{table}</table>").iter("tr")
    return [{h.text: cell for h, cell in zip(head, row, strict=True)} for row in rows]


@pytest.mark.parametrize("width", [660, 340])
@pytest.mark.parametrize("case", NAMES)
def test_every_bin_is_named_and_no_names_touch(draw, case, width):
    words = legible(draw("bins", table=table_of(NAMES[case]), width=width))
    if case == "alike":
        assert [w[:6] for w in words if re.match(r"\d\. ", w)] == [f"{i}. Man" for i in range(1, 5)]
    else:
        assert all(any(name[:4] in w for w in words) for name in NAMES[case])
    assert {"Bad rate", "Development", "Out-of-time"} <= set(words)


@pytest.mark.parametrize(
    ("kinds", "joined"),
    [(["category"] * 4 + ["missing"], 0), (["interval"] * 3 + ["special", "missing"], 3)],
)
def test_only_intervals_are_joined(draw, kinds, joined):
    svg = draw("bins", table=table_of(list("abcde"), kinds, SAMPLES[:1]), width=660)
    runs = [run for p in lines_in(svg.find(f"{SVG}g")) for run in p.get("d").split("M")[1:]]
    heights = [{point.split()[1] for point in run.split("L")} for run in runs]
    assert [len(one) for one in heights if len(one) > 1] == [joined] * bool(joined)


def test_each_sample_has_its_own_marks_which_stand_apart_and_are_in_the_legend(draw):
    svg = draw("bins", table=table_of(list("abcd"), ["interval"] * 4, SAMPLES), width=660)

    def looks(node):
        strokes = {p.get("stroke"): p.get("stroke-dasharray") for p in lines_in(node)}
        outlines = {p.get("fill"): re.search("m.*?z", p.get("d"))[0] for p in markers_in(node)}
        return strokes, outlines

    assert looks(svg) == looks(svg.find(f"{SVG}g"))
    assert [len(set(by_colour.values())) for by_colour in looks(svg)] == [4, 4]
    points = [point for path in markers_in(svg.find(f"{SVG}g")) for point in centres(path)]
    assert len(points) == 32
    assert min(max(abs(a - c), abs(b - d)) for (a, b), (c, d) in combinations(points, 2)) >= 4.8


def test_markers_in_a_category_move_aside_only_if_they_would_hide(draw):
    def apart(second):
        pair = (("main", [0.1, 0.5]), ("other", second))
        lines = [{"kind": "dots", "ink": ink, "y": y} for ink, y in pair]
        svg = draw("plot", lines=lines, x=["A", "B"], width=320)
        one, other = (centres(path)[0][0] for path in markers_in(svg.find(f"{SVG}g")))
        return other - one

    assert apart([0.3, 0.9]) == 0
    assert apart([0.1, 0.9]) >= 5


@pytest.mark.parametrize("cutoffs", [(550, 650), (649, 650), (650, 650), (300, 301), (799, 800)])
def test_cut_offs_are_labelled_however_close(draw, cutoffs):
    marks = [(cutoffs[0], f"Decline < {cutoffs[0]}"), (cutoffs[1], f"Approve ≥ {cutoffs[1]}")]
    line = {"kind": "line", "ink": "main", "x": [300, 800], "y": [1, 0]}
    y = ("percent", "An axis whose title is too long for one line")
    svg = draw("plot", lines=[line], x="score", y=y, marks=marks, width=320)
    assert {words for _, words in marks} <= set(legible(svg))


@pytest.mark.parametrize("names", [*NAMES.values(), [f"2024-{i:02}" for i in range(60)]])
def test_categories_and_many_upright_lines_keep_apart(draw, names):
    line = {"kind": "joined", "ink": "main", "y": [0.5] * len(names), "tag": names[-1]}
    marks = [(i + 0.5, "New card") for i in range(len(names) - 1)]
    for width in (660, 340):
        assert "New card" in legible(draw("plot", lines=[line], x=names, marks=marks, width=width))


def test_every_chart_of_a_report_is_legible_xml_that_needs_no_css(page):
    drawings = re.findall(
        "<svg.*?</svg>", "".join(re.findall("<figure.*?</figure>", page, re.S)), re.S
    )
    assert len(drawings) > 15
    words = {word for drawing in drawings for word in legible(fromstring(drawing))}
    assert any(word.startswith("Approve ≥ ") for word in words)
    assert not any(re.search(" (class|style)=|&amp;(lt|#)", drawing) for drawing in drawings)


def test_the_values_are_those_of_the_tables(built, page):
    term = built.results.card.terms[0]
    counted = built.tables["bin_counts"].query("characteristic == @term.name")
    rows = data_of(page, f"{term.label}: share")
    for sample, own in counted.groupby("sample"):
        ours = [row for row in rows if row["Sample"].text == html.words().sample[sample]]
        assert [float(row["WOE"].get("data-value")) for row in ours] == own["woe"].tolist()
        assert [row["Bad rate"].text for row in ours] == [f"{x:.2%}" for x in own["bad_rate"]]
    assert len(rows) == len(counted)

    cutoffs = built.tables["cutoffs"].set_index("cutoff")
    rows = data_of(page, "their bad rate, by cut-off")
    scores = [int(row["Cut-off: the lowest score approved"].text) for row in rows]
    assert scores == sorted(set(scores)) and len(scores) > 20
    assert [row["Approved"].text for row in rows] == [
        f"{x:.1%}" for x in cutoffs.loc[scores, "approval_rate"]
    ]


def test_paper_has_one_drawing_of_each_chart_and_no_data(built):
    paper = built.render("report.html.j2", paper=True)
    assert paper.count("<svg") == paper.count("<figure") > 5
    assert not re.search('<script|data-spots|<table class="data"', paper)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text("aW 1<;户，", max_size=60), st.integers(25, 200), st.integers(1, 3))
def test_wrapping_fits_and_loses_nothing_unmarked(words, room, most):
    lines = wrapped(words, room, most)
    assert len(lines) <= most and all(width_of(line) <= room + 1e-3 for line in lines)
    kept, whole = "".join(lines).replace(" ", ""), words.replace(" ", "")
    assert whole.startswith(kept[:-1]) if kept.endswith("…") else kept == whole


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.floats(0, 100), min_size=1, max_size=9))
def test_spreading_keeps_order_room_and_bounds(wanted):
    placed = spaced_out(sorted(wanted), [11] * len(wanted), 0, 100)
    assert all(b - a > 10.999 for a, b in pairwise([-5.5, *placed, 105.5]))
