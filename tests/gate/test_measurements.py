from decimal import Decimal as D

import pytest

from portfolio_optimiser._gate import measurements
from portfolio_optimiser._gate.quotes import locate, sentence_around


def read(text):
    return [(found.value, found.unit and found.unit.name) for found in measurements(text)]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("the layer is 150mm thick", [(150, "mm")]),
        ('PIPE, DIA 24"', [(24, "in")]),
        ("a 9-inch slab", [(9, "in")]),
        ("1 1/2 in. or 3/4 in.", [(D("1.5"), "in"), (D("0.75"), "in")]),
        ("from 6 to 9 in. of stone", [(6, "in"), (9, "in")]),
        ("at 165 lb/sq yd of mix", [(165, "lb/yd2")]),
        ("120 kWh/m2 i året", [(120, "kwh/m2")]),
        ("over 20 sq yd of it", [(20, "yd2")]),
        ("the area is 1,200.5 m²", [(D("1200.5"), "m2")]),
        ("the gap is 1.200 m", [(D("1.2"), "m")]),
        ("grøfta er 1.200 m og 0,125 m bred", [(1200, "m"), (D("0.125"), "m")]),
        ("laget er 1,200 m og koster kr 1 234,50", [(D("1.2"), "m"), (D("1234.5"), "kr")]),
        ("size 53 in accordance with 904.03.1", [(53, None)]),
        ("class B35 of N200", []),
        ("| Thickness (mm) | 150 |", [(150, "mm")]),
        ("| Width (m) | Thickness (mm) |\n| 3 | 150 |", [(3, None), (150, None)]),
        ("a cut of 25 %", [(25, "%")]),
    ],
)
def test_numbers_are_read_whole_with_their_units(text, numbers):
    assert read(text) == numbers


@pytest.mark.parametrize(
    ("text", "bounds"),
    [
        ("shall not be less than 6 in. and shall not exceed 9 in.", ["minimum", "maximum"]),
        ("a minimum of 6 in. on a base of 4 in.", ["minimum", None]),
        ("The minimum is given below. The usual slab is 9 in.", [None]),
        ("150 mm or more", ["minimum"]),
        ("10 mm maximum", ["maximum"]),
        ("tykkelse ≥ 40 mm, stein ≤ 90 mm", ["minimum", "maximum"]),
        ("Minste tykkelse er 30 cm, og skal ikke overstige 50 cm", ["minimum", "maximum"]),
        ("It shall be between 110 and 250 mm.", ["minimum", "maximum"]),
        ("Tykkelsen skal være fra 110 til 250 mm.", ["minimum", "maximum"]),
        ("It shall be 110-250 mm.", ["minimum", "maximum"]),
        ("The gap between kerbs shall be 10 mm, with stone of 8-16 mm.", [None, None, None]),
        ("A thickness below 110 mm is not permitted.", ["minimum"]),
        ("Tykkelse under 110 mm tillates ikke.", ["minimum"]),
        ("Stones larger than 90 mm shall not be used.", ["maximum"]),
        ("Below 110 mm, rollers are not permitted.", [None]),
        ("The thickness shall exceed 110 mm.", ["minimum"]),
        ("the minimum for size 53 is 6 in.", ["minimum", "minimum"]),
    ],
)
def test_the_words_around_a_number_say_whether_it_is_a_limit(text, bounds):
    assert [found.bound for found in measurements(text)] == bounds


@pytest.mark.parametrize(("text", "per"), [("kr 120,- pr. m2", "m2"), ("120 kr/m3", "m3"), ("$5 in all", None)])
def test_money_knows_what_it_is_paid_for(text, per):
    (found,) = measurements(text)
    assert (found.unit.dimension, found.per and found.per.name) == ("money", per)


def test_a_quote_is_placed_where_it_stands_whole():
    assert locate("50 mm", "150 mm, or 50 mm") == (11, 16)
    assert locate("is 5", "is 50, is 5") == (7, 11)
    assert locate("mm", "150mm, 250mm") == (3, 5)
    assert locate("be at least 5 mm", "be **at least** 5 mm") == (0, 20)


@pytest.mark.parametrize(
    ("quote", "text"),
    [("25 percent", "125 percent"), ("least 10", "least 100 mm"), ("150 m", "1,150 m"), ("is 2", "is 2.5 m")],
)
def test_a_quote_cannot_cut_a_number(quote, text):
    assert locate(quote, text) is None


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("First. Use No. Five stone here. Last.", "Use No. Five stone here."),
        ("Heading\n\nthe stone\nis laid\n\nNext", "the stone\nis laid"),
        ("| a | b |\n| stone | 5 |\n| c | d |", "| stone | 5 |"),
        ("a) Dig. b) Lay stone. c) Roll.", "b) Lay stone."),
    ],
)
def test_a_quote_is_shown_in_its_whole_sentence(text, sentence):
    assert text[slice(*sentence_around(locate("stone", text), text))].strip() == sentence


def test_a_sentence_without_an_end_is_bounded():
    text = "x " * 1000 + "stone" + " y" * 1000
    assert sentence_around(locate("stone", text), text) == (1600, 2405)
