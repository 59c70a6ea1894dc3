import csv
import io
from datetime import date, datetime, time

import docx
import openpyxl
import pptx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from agents.resources.knowledge.chunking import PASSAGE_LENGTH, chunks_of_markdown
from agents.resources.knowledge.converter import text_of
from agents.resources.knowledge.formats import Unreadable
from agents.resources.knowledge.formats.tables import table_text
from agents.resources.knowledge.words import words_in
from tests.office import LOCKED, bomb, saved, workbook

ROWS = [["Code", "Country", "Note"], ["00731", "NA", "Two\nlines"], ["00732", "PT", "Café, 1|2"]]
TABLE = """\
| Code | Country | Note |
| --- | --- | --- |
| 00731 | NA | Two<br>lines |
| 00732 | PT | Café, 1\\|2 |"""


def as_csv(rows, delimiter=","):
    csv.writer(file := io.StringIO(), delimiter=delimiter).writerows(rows)
    return file.getvalue()


def filled(table, rows):
    for number, row in enumerate(rows):
        for column, text in enumerate(row):
            table.cell(number, column).text = text
    return table


def word_file():
    document = docx.Document()
    document.add_heading("Depots", 0)
    document.add_heading("Codes", 2)
    document.add_paragraph("Ring first.")
    filled(document.add_table(3, 3), ROWS)
    return saved(document)


def slides_file():
    deck = pptx.Presentation()
    first, hidden, last = (deck.slides.add_slide(deck.slide_layouts[5]) for _ in range(3))
    first.shapes.title.text, hidden.shapes.title.text, last.shapes.title.text = "Hi", "Old", "Codes"
    hidden.element.set("show", "0")
    first.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "Grouped"
    first.notes_slide.notes_text_frame.text = "Smile."
    filled(last.shapes.add_table(3, 3, 0, 0, 900, 900).table, ROWS)
    return saved(deck)


def test_office_files_are_read_with_their_cells_as_text_and_found_with_their_source(base):
    added = base.upload(
        ("a.docx", word_file()),
        ("b.xlsx", workbook(Depots=ROWS)),
        ("c.pptx", slides_file()),
        ("d.csv", as_csv(ROWS).encode()),
    )

    assert {each["format"]: base.text_of(each) for each in added} == {
        "word": f"# Depots\n\n## Codes\n\nRing first.\n\n{TABLE}",
        "excel": f"# Depots\n\n{TABLE}",
        "powerpoint": f"# Hi\n\nGrouped\n\nNotes: Smile.\f\f# Codes\n\n{TABLE}",
        "csv": TABLE,
    }
    assert [each["warnings"] for each in added] == [[], [], ["Hidden slides were left out: 2."], []]
    assert {(hit["page"], hit["heading"]) for hit in base.search("00731")} == {
        (None, "Depots › Codes"),
        (None, "Depots"),
        (3, "Codes"),
        (None, ""),
    }


def test_a_workbook_can_be_attached_to_a_conversation_too(api):
    file = io.BytesIO(workbook(Depots=ROWS))
    file.name = "depots.xlsx"
    answer = api.client.post(f"{api.prefix}/files", {"file": file}).json()
    assert answer["mediaType"].endswith("spreadsheetml.sheet")


def test_a_row_far_down_a_table_is_found_under_its_header(base):
    rows = [["Part", "Price", "Stock"], *([f"P{n}", f"{n}.50", f"{n * 3}"] for n in range(150))]
    base.add("parts.md", f"# Parts\nAs of May.\n{table_text(rows)}\nAsk for others.")
    [hit] = base.search("P148")
    assert hit["text"].startswith("| Part | Price | Stock |\n| --- | --- | --- |\n")
    assert "| P148 | 148.50 | 444 |" in hit["text"]


def test_a_row_too_long_for_a_passage_has_its_cells_named_in_each():
    table = table_text([["Topic", "Answer"], ["Returns", "Send it back. " * 150]])
    texts = [chunk.text for chunk in chunks_of_markdown(table)]
    assert len(texts) == 3
    assert all(text.startswith("Topic: Returns\nAnswer: Send it back.") for text in texts)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.lists(st.sampled_from([0, 1, 30, 300]), max_size=5), max_size=12))
def test_no_cell_is_lost_and_no_passage_of_a_table_is_too_long(lengths):
    rows = [
        [f"r{number}c{column} |\n" * length for column, length in enumerate(row)]
        for number, row in enumerate([[1] * 5, *lengths])
    ]
    texts = [chunk.text for chunk in chunks_of_markdown(table_text(rows))]
    assert all(len(text) <= PASSAGE_LENGTH for text in texts)
    assert set(words_in(" ".join(texts))) >= set(words_in(as_csv(rows[1:])))


@pytest.mark.parametrize(
    ("cell", "shown"),
    [
        ((731, "00000"), "00731"),
        ((0.075, "0.0%"), "7.5%"),
        ((1234.5, '#,##0.00 "€"'), "1,234.50 €"),
        ((-5, "#,##0;(#,##0)"), "(5)"),
        ((-5, "0.00_);[Red]0.00"), "-5.00"),
        ((1234.5, "Fr. #,##0.00"), "Fr. 1,234.50"),
        ((-1.25, "[h]:mm"), "-30:00"),
        ((1.005, "[$€-407] #,##0.00"), "€ 1.01"),
        ((-1234.5, '"R$" #,##0.00'), "-R$ 1,234.50"),
        ((0, '_-* #,##0_-;-* #,##0_-;_-* "-"??_-;_-@_-'), "-"),
        ((5551234567, "[<=9999999]###-####;(###) ###-####"), "(555) 123-4567"),
        ((1_250_000, '0.0,,"M"'), "1.3M"),
        ((2.5, 'General" kg"'), "2.5 kg"),
        ((2.5, "# ?/?"), "2.5"),
        ((4006381333931, "0.00E+00"), "4006381333931"),
        ((date(2024, 2, 1), "d mmm yyyy"), "1 Feb 2024"),
        ((date(2024, 2, 1), "dd/mm/yyyy"), "01/02/2024"),
        ((date(2024, 2, 1), "DD.MM.YYYY"), "01.02.2024"),
        ((date(2024, 2, 1), r'd\. mmm. yy "a.m."'), "1. Feb. 24 a.m."),
        ((date(2024, 2, 1), 14), "2024-02-01"),
        ((datetime.fromisoformat("2024-02-01 09:30"), 22), "2024-02-01 09:30"),
        ((datetime.fromisoformat("2024-12-31 23:59:59.997"), 14), "2024-12-31"),
        ((time(0, 1, 23, 460_000), "mm:ss.0"), "01:23.5"),
        ((time(14, 5), "h:mm AM/PM"), "2:05 PM"),
        ((1.5, "[h]:mm"), "36:00"),
        (4006381333931, "4006381333931"),
        (0.1 + 0.2, "0.3"),
        (True, "TRUE"),
        ("One\r\ntwo", "One<br>two"),
    ],
)
def test_a_cell_reads_as_it_did_on_the_screen(cell, shown):
    text = text_of(workbook(S=[["a", "b"], ["x", cell]]), "excel").text
    assert text.endswith(f"| x | {shown} |")


def test_a_sheet_is_read_as_it_is_laid_out():
    def arrange(book):
        sheet = book.get_worksheet_by_name("Rates")
        sheet.merge_range("B4:B5", "Zone")
        sheet.merge_range("C4:D4", "Parcel")
        sheet.merge_range("B6:B7", "EU")
        sheet.write_formula("D7", "=C7*2", None, 12)
        book.get_worksheet_by_name("Margins").hide()

    rows = [["Rates"], ["Exported:", "today"], [], [], ["", "", "Small", "Large"], ["", "", 4, 8]]
    rows += [["", "", 6], [], ["", "Extra", "Fee"], ["", "Gift wrap", 2]]
    text, warnings = text_of(workbook(arrange, Rates=rows, Margins=[["Secret"]], Empty=[]), "excel")

    assert text.split("\n\n") == [
        "# Rates",
        "Rates\nExported: today",
        "| Zone | Parcel Small | Parcel Large |\n| --- | --- | --- |\n"
        "| EU | 4 | 8 |\n| EU | 6 | 12 |",
        "| Extra | Fee |\n| --- | --- |\n| Gift wrap | 2 |",
    ]
    assert warnings == ["Hidden sheets were left out: “Margins”."]


@pytest.mark.parametrize(
    ("saved_as", "header", "last"),
    [
        (",2023,2024\nNorth,1,2", "| 2023 | 2024", "North | 1 | 2"),
        (",Week 1,Week 2\nAnn,on,off", "| Week 1 | Week 2", "Ann | on | off"),
        ("Made,2024-02-01\nArea,2023,2024\nNorth,1,2", "Area | 2023 | 2024", "North | 1 | 2"),
        ("Prices,from,2024\nA,B,C,D\n1,2,3,4", "A | B | C | D", "1 | 2 | 3 | 4"),
        ("Team,Who,Phone,\n,Ann,1,x", "Team | Who | Phone |", "| Ann | 1 | x"),
        ("Zone,Kg,Box,\n,,S,L\nEU,1,2,3", "Zone | Kg | Box S | Box L", "EU | 1 | 2 | 3"),
        (
            ",2023,,2024,\nArea,In,Out,In,Out\nNorth,1,2,3,4",
            "Area | 2023 In | 2023 Out | 2024 In | 2024 Out",
            "North | 1 | 2 | 3 | 4",
        ),
        ("Rib;1,50\nTip;2,50", "Rib | 1,50", "Tip | 2,50"),
        ('Name\tNote\nA\t"Storm" frame', "Name | Note", 'A | "Storm" frame'),
        ('Code,Name\n="00731",Rib', "Code | Name", "00731 | Rib"),
    ],
)
def test_each_column_gets_the_heading_that_a_reader_would_give_it(saved_as, header, last):
    table = text_of(saved_as.encode(), "csv").text.rpartition("\n\n")[2].split("\n")
    assert [table[0][1:-1].strip(), *(row[1:-1].strip() for row in table[2:])] == [header, last]


def test_a_chart_on_a_slide_is_read_as_its_figures():
    figures, deck = CategoryChartData(), pptx.Presentation()
    figures.categories = ["Q1", "Q2"]
    figures.add_series("Sold", [3, 4.5])
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 900, 900, figures)
    text = text_of(saved(deck), "powerpoint").text
    assert text == "| Category | Sold |\n| --- | --- |\n| Q1 | 3 |\n| Q2 | 4.5 |"


def test_a_formula_that_was_never_calculated_isnt_lost():
    book = openpyxl.Workbook()
    book.active.append(["Sum", "=1+2"])
    assert "| Sum | =1+2 |" in text_of(saved(book), "excel").text


def test_a_cell_that_spans_rows_in_word_keeps_the_others_in_their_columns():
    table = filled(
        (document := docx.Document()).add_table(3, 2), [["a", "b"], ["", "1"], ["", "2"]]
    )
    table.cell(1, 0).merge(table.cell(2, 0)).text = "EU"
    assert text_of(saved(document), "word").text.endswith("| EU | 1 |\n| EU | 2 |")


@pytest.mark.parametrize(
    "content",
    [
        as_csv(ROWS).encode("utf-8-sig"),
        as_csv(ROWS, ";").encode("windows-1252"),
        as_csv(ROWS, "\t").encode("utf-16"),
        f"sep=;\n{as_csv(ROWS, ';')}".encode(),
        as_csv([[*row, ""] for row in [ROWS[0], ROWS[1], ["", ""], ROWS[0], ROWS[2]]]).encode(),
    ],
)
def test_csv_reads_the_same_however_it_was_saved(content):
    assert text_of(content, "csv").text == TABLE


def test_an_export_that_is_only_named_xls_is_read_as_what_it_is():
    page = "<table><tr><td>Code</td><td>Fee</td></tr><tr><td>00731</td><td>2</td></tr></table>"
    for export in (page, "Code\tFee\r\n00731\t2\r\n"):
        text = text_of(export.encode(), "excel").text
        assert text.strip() == "| Code | Fee |\n| --- | --- |\n| 00731 | 2 |"


@pytest.mark.parametrize(
    ("format", "content", "cause"),
    [
        ("excel", lambda: bomb(101), "unpacks to over 100 MB"),
        ("word", lambda: bomb(13), "unpacks to over 12 MB"),
        ("word", lambda: LOCKED, "has a password"),
        ("excel", lambda: LOCKED, "has a password"),
        ("powerpoint", word_file, "of another kind"),
        ("excel", lambda: workbook(S=ROWS)[:-40], "damaged"),
        ("excel", lambda: workbook(S=[["x" * 30_000]] * 70), "2,000,000 characters"),
        ("csv", lambda: b'a,b\n1,"open, or not\n2,x', "quotes that don't match, in row 2"),
    ],
)
def test_a_file_past_a_limit_or_unreadable_is_refused_with_the_cause(format, content, cause):
    with pytest.raises(Unreadable, match=cause):
        text_of(content(), format)
