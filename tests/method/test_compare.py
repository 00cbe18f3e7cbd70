"""Reading and grading values, with answers worked out on paper."""

import numpy as np
import pytest

from kgalign.compare.identifiers import are_identifiers, are_serials, codes
from kgalign.compare.names import Words
from kgalign.compare.points import POINT, kilometres
from kgalign.compare.reading import Style, grade, read_value
from kgalign.graph import Literal


def read(text, *others):
    """As a value of an attribute that also has the `others`."""
    return read_value(text, Style.of([Literal(each) for each in (text, *others)]))


def shared_ways(first, second):
    keys = [list(value.kind.keys(value.text)) for value in (read(first), read(second))]
    return {way for way, key in keys[0] if key in {key for _, key in keys[1]}}


@pytest.mark.parametrize(
    ("first", "second", "ways"),
    [
        ("702/891-7349", "702-891-7349", {"text"}),
        ("Köln", "KOLN", {"text", "word"}),
        ("676578.0", "676,578 sq km", {"3 digits", "5 digits"}),
        ("1.853", "1.85", {"3 digits"}),
        ("1960-11-05", "1960.92", {"month", "year"}),
        ("1960-11-05T10:00:00Z", "1960", {"year"}),
        ("1951", "1953", set()),
        ("2010-11 Premier League", "2010-11 Bundesliga", {"word"}),
        ("1.5 kg", "15 kg", set()),
        ("C++", "C#", set()),
        ("978-0-306-40615-7", "9780306406157", {"text"}),
        ("9780306406157", "9780306406164", set()),
        ("8498-9197-3366", "https://registry.example/record/8498-9197-3366/", {"text"}),
        ("doi:10.1000/xyz.12", "https://doi.org/10.1000/XYZ.12", {"text"}),
    ],
)
def test_values_share_keys_as_far_as_they_agree(first, second, ways):
    assert shared_ways(first, second) == ways


@pytest.mark.parametrize(
    "text",
    ["1960-11-05-05:00", "1960-11-05Z", "+1960-11-05T00:00:00Z", "1960/11/05", "19601105", "5.11.1960", "5 Nov 1960",
     "November 5th, 1960", "5 de noviembre de 1960"],
)  # fmt: skip
def test_a_date_is_read_in_its_usual_spellings(text):
    assert read(text) == read("1960-11-05")


def test_the_other_dates_of_an_attribute_tell_day_from_month():
    assert read("05/11/1960", "23/04/1971").text == "1960 11 05"
    assert read("05/11/1960", "04/23/1971").text == "1960 05 11"
    assert read("05/11/1960").text == "1960 00 00"


@pytest.mark.parametrize(
    "text",
    ["POINT(-3.7 40.4)", "Point(-3.70 40.40)", "40.4, -3.7", "geo:40.4,-3.7",
     "<http://www.opengis.net/def/crs/EPSG/0/4326> POINT(40.4 -3.7)"],
)  # fmt: skip
def test_a_point_is_read_in_its_usual_spellings(text):
    assert read(text) == (POINT, "40.4 -3.7")


def test_a_degree_of_latitude_is_111_kilometres():
    assert kilometres(POINT.prepare(["40 3"]), POINT.prepare(["41 3"])) == pytest.approx([111.19], abs=0.01)


@pytest.mark.parametrize("text", ["", " ", "unknown", "N/A", "nan", "NULL", "-", "[unknown]", "0000-00-00"])
def test_a_null_marker_is_no_value(text):
    assert read(text) is None


@pytest.mark.parametrize(
    ("first", "second", "level"),
    [
        ("1500 g", "1.5 kg", "the same"),
        ("1.234,5 €", "$1,234.50", "the same"),
        ("100.5", "100", "within 1%"),
        ("3065", "3605", "a digit apart"),
        ("1.5 kg", "15 kg", None),
        ("1960-11-05", "1960", "the same as far as both are known"),
        ("1960-11-05", "1960-05-11", "a typo apart"),
        ("1960", "1961", "within a year"),
        ("1960-11-05", "1904-02-14", None),
        ("POINT(-3.7 40.4)", "40.41, -3.7", "within 2 km"),
        ("POINT(-3.7 40.4)", "POINT(3.7 40.4)", None),
        ("hannah", "hahnah", "a typo apart"),
        ("Saint Petersburg", "Petersburg, Saint (Russia)", "one within the other"),
        ("Lyon", "Bergen", None),
    ],
)
def test_values_are_graded_by_their_kind(first, second, level):
    assert (grade(read(first), read(second)) or (0, None))[1] == level


def test_identifiers_and_row_numbers_are_recognised():
    assert are_identifiers(["978-3-16-148410-0", "9780306406157", "080442957X"])
    assert not are_identifiers(["57931718", "1200", "380000", "9100000"])
    assert are_serials(["10", "30", "20", "40"])
    assert not are_serials(["4711", "12", "90210", "777"])


def test_model_numbers_lose_their_punctuation():
    assert codes("Panasonic 2-line phone (KX-TG6700B), 5 m") == ["2line", "kxtg6700b"]


@pytest.mark.parametrize(
    ("first", "second", "share", "numerals"),
    [
        ("andre masson", "masson andre", 1, 0),
        ("maps", "map", 0.95, 0),
        ("hannah", "hahnah", 5 / 6, 0),
        ("rich", "richardson", 0.75, 0),
        ("j", "john", 0.6, 0),
        ("spain", "japan", 0, 0),
        ("130", "120", 0, 1),
        ("viii", "vii", 0, 1),
    ],
)
def test_names_are_compared_word_by_word(first, second, share, numerals):
    coverage, _ = Words([first, second]).coverage(np.array([0]), np.array([1]))
    assert coverage.found / (coverage.found + coverage.missing) == pytest.approx([share])
    assert coverage.numerals == [numerals]
