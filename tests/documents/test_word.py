import base64
import io
import re
import zipfile
from html.parser import HTMLParser

import docx
import pytest
from docx.oxml.ns import qn
from docx.shared import Mm
from fontTools.ttLib import TTFont
from lxml import etree
from PIL import Image

from scorecard_report.documents.word.file import word_file
from scorecard_report.errors import ScorecardError
from scorecard_report.settings.document import Style

# From the sequences of ECMA-376's wml.xsd.
ORDER = {
    "pPr": "pStyle keepNext keepLines pageBreakBefore widowControl numPr pBdr shd tabs spacing "
    "ind jc outlineLvl rPr",
    "rPr": "rStyle rFonts b i color sz u bdr shd vertAlign lang",
    "tblPr": "tblStyle tblW jc tblInd tblBorders shd tblLayout tblCellMar tblLook",
    "tcPr": "tcW gridSpan vMerge tcBorders shd noWrap tcMar vAlign",
    "tcBorders": "top left bottom right",
    "style": "name basedOn next qFormat pPr rPr tblPr",
    "lvl": "start numFmt pStyle lvlText lvlJc pPr",
    "numbering": "abstractNum num",
    "settings": "embedTrueTypeFonts updateFields compat",
    "tbl": "tblPr tblGrid tr",
    "tr": "trPr tc",
}


def converted(body, css="", language="en", **style):
    page = f'<html lang="{language}"><style>{css}</style><body>{body}</body></html>'
    return docx.Document(io.BytesIO(word_file(page, Style(**style), "2025-01-02T03:04:05Z")))


def found(document, path):
    return document.element.xpath(path)


def png(document, number=0):
    blip = document.inline_shapes[number]._inline.graphic.graphicData.pic.blipFill.blip
    return Image.open(io.BytesIO(document.part.related_parts[blip.embed].blob)).convert("RGBA")


def data_url(kind, content):
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


class Words(HTMLParser):
    """A page's text, less what Word draws or numbers itself."""

    def __init__(self, page):
        super().__init__()
        self.texts, self.skipped = [], 0
        self.feed(re.sub(r'(<h2[^>]*>)\s*<span class="number">\d+</span>', r"\1", page))

    def handle_starttag(self, tag, attrs):
        self.skipped += tag in ("head", "svg", "style")

    def handle_endtag(self, tag):
        self.skipped -= tag in ("head", "svg", "style")

    def handle_data(self, data):
        if not self.skipped and data.strip():
            self.texts.append("".join(data.split()))


@pytest.fixture(scope="module")
def report(built, tmp_path_factory):
    path = built.export(tmp_path_factory.mktemp("word") / "report.docx")
    return path, docx.Document(path), built.render("report.html.j2", paper=True)


def test_no_text_of_the_report_is_lost_or_moved(report):
    _, document, page = report
    text, at = "".join("".join(found(document, "//w:t/text()")).split()), 0
    pieces = Words(page).texts
    assert len(pieces) > 1000
    for piece in pieces:
        at = text.index(piece, at) + len(piece)
    assert len(text) < 1.01 * sum(map(len, pieces)) + 300


def test_the_report_has_word_s_own_structure(report, built):
    _, document, page = report
    styled = [(p.style.name, p.text) for p in document.paragraphs]
    sections = [text for style, text in styled if style == "Heading 1"]
    assert len(sections) == page.count("<h2")
    entries = found(document, "//w:p[w:pPr/w:pStyle/@w:val='TOC1']")
    assert [entry.text.split("\t")[1] for entry in entries] == sections
    codes = [code.split()[0] for code in found(document, "//w:instrText/text()")]
    assert codes.count("TOC") == 1 and codes.count("PAGEREF") >= len(sections)
    assert codes.count("SEQ") == len(re.findall(r'caption[^>]*>\s*<span class="number"', page))
    kinds = found(document, "//w:fldChar/@w:fldCharType")
    assert kinds.count("begin") == kinds.count("separate") == kinds.count("end") == len(codes)
    marks = found(document, "//w:bookmarkStart/@w:name")
    assert len(marks) == len(set(marks))
    assert set(found(document, "//w:hyperlink/@w:anchor")) <= set(marks)
    assert len(found(document, "//w:tbl[w:tr[1]/w:trPr/w:tblHeader]")) == page.count("<thead")
    assert len(list(filter(None, found(document, "//wp:docPr/@descr")))) == page.count("<svg")
    footer = document.sections[0].footer
    assert built.card.data.digest in footer.paragraphs[0].text
    assert footer._element.xpath(".//w:instrText/text()") == [" PAGE ", " NUMPAGES "]
    assert "This is an editable copy." in document.tables[0].cell(0, 0).text


def test_every_part_keeps_the_schema_s_order(report):
    seen = set()
    with zipfile.ZipFile(report[0]) as parts:
        roots = [etree.XML(parts.read(name)) for name in parts.namelist() if name.endswith(".xml")]
    for name, order in ORDER.items():
        for element in (one for root in roots for one in root.iter(qn(f"w:{name}"))):
            places = [order.split().index(etree.QName(child).localname) for child in element]
            assert places == sorted(places), name
            seen.add(name)
    assert seen == set(ORDER)
    assert not found(report[1], "//w:tc[not(*[last()][self::w:p])]")
    assert not found(report[1], "//w:tbl[following-sibling::*[1][self::w:tbl]]")


def test_the_embedded_bold_font_can_be_unmasked(report):
    with zipfile.ZipFile(report[0]) as parts:
        entry = etree.XML(parts.read("word/fontTable.xml")).find(f".//{qn('w:embedBold')}")
        masked = parts.read("word/fonts/font2.odttf")
    key = bytes.fromhex(re.sub("[-{}]", "", entry.get(qn("w:fontKey"))))[::-1]
    font = TTFont(io.BytesIO(bytes(masked[i] ^ key[i % 16] for i in range(32)) + masked[32:]))
    assert [font["name"].getDebugName(i) for i in (1, 2)] == ["Source Sans 3", "Bold"]


def test_cells_keep_their_spans_alignment_and_marks():
    document = converted(
        """<table><thead><tr><th colspan="2">Bin</th><th>Points</th></tr></thead>
        <tr class="strong"><td rowspan="2" class="t">Age</td><td class="t">A long name of a bin</td>
          <td>12</td></tr>
        <tr><td style="background: rgba(0, 0, 255, 0.2)">b</td><td class="cited">-3</td></tr>
        </table>""",
        "td { text-align: right } .t { text-align: left } .strong td { font-weight: 600 }"
        ".strong { background: #f0f3f6 }",
    )
    table = document.tables[0]
    assert [[cell.text for cell in row.cells] for row in table.rows] == [
        ["Bin", "Bin", "Points"],
        ["Age", "A long name of a bin", "12"],
        ["Age", "b", "-3"],
    ]
    assert found(document, "//w:p[w:pPr/w:jc/@w:val='right']//w:t/text()") == ["12", "b", "-3"]
    assert found(document, "//w:tc[.//w:t='b']//w:shd/@w:fill") == ["CCCCFF"]
    assert found(document, "//w:tc[.//w:t='12']//w:shd/@w:fill") == ["F0F3F6"]
    assert table.cell(1, 2).paragraphs[0].runs[0].bold
    assert len(found(document, "//w:tc[.//w:t='-3']//w:tcBorders/*")) == 4
    assert len(found(document, "//w:cantSplit[not(@w:val)]")) == 3
    widths = [column.width for column in table.columns]
    assert widths[1] == max(widths) and sum(widths) == pytest.approx(Mm(174), rel=0.001)


def test_a_table_too_wide_for_the_page_is_set_smaller():
    cells = "<td>1,234,567</td>" * 16
    document = converted(f"<table><tr>{cells}</tr></table>", "td { white-space: nowrap }")
    sizes = {int(size) for size in found(document, "//w:sz/@w:val")}
    assert len(sizes) == 1 and 12 <= sizes.pop() < 16
    assert sum(one.width for one in document.tables[0].columns) < Mm(174.5)


def test_a_link_to_a_caption_follows_its_number():
    document = converted(
        """<p>See <a href="#t">Table 7</a>, <a href="#row">this row</a>, <a href="#no">none</a>.</p>
        <div id="t"><table><caption><span class="number">Table 7</span> Points</caption>
        <tr id="row"><td>1</td></tr></table></div>"""
    )
    table, row = found(document, "//w:hyperlink/@w:anchor")
    assert document.paragraphs[0].text == "See Table 7, this row, none."
    assert document.paragraphs[1].style.name == "Caption"
    codes = [code.split()[:2] for code in found(document, "//w:instrText/text()")]
    assert codes == [["REF", table], ["SEQ", "Table"]]
    inside = "//w:r[preceding-sibling::w:bookmarkStart and following-sibling::w:bookmarkEnd]/w:t"
    assert [one.text for one in found(document, inside)] == ["Table ", "7", "1"]
    assert found(document, "//w:tc//w:bookmarkStart/@w:name") == [row]


def test_word_numbers_the_sections_itself():
    document = converted("".join(f'<h2><span class="number">{n}</span> Data</h2>' for n in (1, 2)))
    assert [p.text for p in document.paragraphs] == ["Data", "Data"]
    assert document.paragraphs[0].style.element.xpath(".//w:numId/@w:val") == ["1"]


def test_markdown_becomes_lists_and_links_and_text_stays_text():
    document = converted(
        """<ol start="3"><li>one<ul><li><em>inner</em></li></ul></li><li><p>two</p></li></ol>
        <pre>a  b\nc\n</pre><p><a href="https://example.org/a?b&amp;c">out</a>
        <a href="file:///secret">in</a> &lt;w:p&gt; \x00&#1;\ufffe\ud800 {DATE}<!--x--> end</p>"""
    )
    texts = [p.text for p in document.paragraphs]
    assert texts == ["one", "inner", "two", "a  b\nc", "out in <w:p> {DATE} end"]
    assert found(document, "//w:ilvl/@w:val") == ["0", "1", "0"]
    first, inner, second = found(document, "//w:numId/@w:val")
    assert first == second != inner
    starts = f"w:abstractNum[@w:abstractNumId={first}]/w:lvl[1]/w:start/@w:val"
    assert document.part.numbering_part.element.xpath(starts) == ["3"]
    assert [link.url for link in document.paragraphs[-1].hyperlinks] == [
        "https://example.org/a?b&c"
    ]


def test_a_pair_of_charts_stands_side_by_side_with_its_words_drawn():
    chart = """<figure><svg viewBox="0 0 100 20" aria-label="Gini"><text y="15">Gini</text></svg>
        <p><i style="border-top: 2pt solid #f00"></i>Hold-out</p></figure>"""
    document = converted(f'<div class="pair">{chart * 2}</div>', ".pair { display: flex }")
    assert [cell.text.strip() for cell in document.tables[0].rows[0].cells] == ["Hold-out"] * 2
    assert Mm(80) < document.inline_shapes[0].width < Mm(87)
    assert png(document).getbbox()
    assert (255, 0, 0, 255) in dict(map(reversed, png(document, 1).getcolors()))


def test_a_logo_fits_its_box_and_reads_no_other_file(tmp_path):
    Image.new("RGB", (4, 4), "red").save(tmp_path / "private.png")
    logo = f"""<svg xmlns="http://www.w3.org/2000/svg" width="400" height="200">
        <rect width="400" height="200" fill="#00f"/>
        <image href="{tmp_path / "private.png"}" width="400" height="200"/></svg>"""
    source = data_url("image/svg+xml", logo.encode())
    document = converted(f'<img src="{source}">', "img { max-height: 16mm; max-width: 60mm }")
    assert document.inline_shapes[0].height == pytest.approx(Mm(16), rel=0.01)
    assert png(document).getpixel((20, 20)) == (0, 0, 255, 255)
    with pytest.raises(ScorecardError, match="Check the logo"):
        converted(f'<img src="{data_url("image/png", b"not a picture")}">')


def test_paper_accent_and_language_are_the_document_s():
    document = converted("<h2>概要</h2>", language="zh", paper="Letter", accent="#aa0000")
    assert document.sections[0].page_width.inches == 8.5
    assert str(document.paragraphs[0].style.font.color.rgb) == "AA0000"
    stated = document.styles.element.xpath("w:docDefaults//@w:eastAsia")
    assert stated == ["Microsoft YaHei", "zh-CN"]
    assert document.core_properties.language == "zh-CN"
