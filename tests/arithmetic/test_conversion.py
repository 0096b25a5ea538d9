import math
from decimal import Decimal
from fractions import Fraction as F

import flint
import gmpy2
import numpy as np
import pandas as pd
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import geomdepth as gd
from geomdepth.arithmetic.table import Table
from geomdepth.arithmetic.text import decimal_text, full_text

TENTHS = [0.1, np.float64(0.1), np.float32(0.1), np.float16(0.1), Decimal("0.1"), "1/10", " .1 "]
TENTHS += ["1e-1", sympy.Rational(1, 10), sympy.Float("0.1"), flint.fmpq(1, 10), gmpy2.mpq(1, 10)]


@pytest.mark.parametrize("value", TENTHS, ids=repr)
def test_every_kind_of_tenth_is_one_tenth(value):
    result = gd.exact(value)
    assert (result, type(result), type(result.numerator)) == (F(1, 10), F, int)


@pytest.mark.parametrize(
    "value", [np.int64(2**62), F(np.int64(2**62)), flint.fmpz(2**62), gmpy2.mpz(2**62)], ids=repr
)
def test_machine_integers_do_not_overflow_later(value):
    assert gd.exact(value) * 4 == 2**64


def test_the_binary_reading():
    assert gd.exact([[0.1]], floats="binary") == ((F(0.1),),)
    assert gd.exact(np.float32(0.1), floats="binary") == F(13421773, 2**27)


def test_each_column_of_a_frame_keeps_its_own_type():
    frame = pd.DataFrame({"a": np.float32([0.1, 0.2]), "b": [2**62 + 1, 3], "c": [0.5, 0.3]})
    rows = ((F(1, 10), 2**62 + 1, F(1, 2)), (F(1, 5), 3, F(3, 10)))
    assert gd.exact(frame) == gd.Empirical(frame).points == rows
    assert gd.Empirical(frame[["a", "c"]]).points == tuple((a, c) for a, _, c in rows)


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False, width=32), min_size=1))
def test_a_lazy_table_reads_floats_as_they_print(values):
    for array in (np.float32(values), np.float64(values)):
        assert Table(array, "x").rows == tuple((F(str(value)),) for value in array)


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ([[0, 1], [math.nan, 0]], r"points\[1\]\[0\]: NaN"),
        (np.array([[0, 1], [0, np.inf]]), r"points\[1\]\[1\]: an infinity"),
        (np.float32([[0, 1], [0, np.nan]]), r"points\[1\]\[1\]: NaN"),
        ([[0, 1], [2]], r"ragged: points\[1\] has 1 coordinates"),
        ([[0, 1], 2], r"points\[1\]: expected a sequence"),
        ([[0, None]], r"points\[0\]\[1\]: the value is missing"),
        (np.ma.array([[0, 1]], mask=[[0, 1]]), r"points\[0\]\[1\]: the value is missing"),
        ([[0, "1/0"]], "divides by zero"),
        ([[0, "__import__('os')"]], "is not a number"),
        ([[0, 1j]], "expected a rational number"),
        ([[0, sympy.sqrt(2)]], "expected a rational number"),
        (np.zeros((2, 2, 2)), "found a sequence"),
        ("points.csv", "expected a sequence"),
    ],
)
@pytest.mark.parametrize("build", [gd.Polytope.from_vertices, gd.Empirical])
def test_bad_input_names_its_cause_and_place(build, points, message):
    with pytest.raises(gd.InputError, match=message):
        build(points)


def test_a_huge_exponent_is_refused_and_the_limit_can_be_raised(monkeypatch):
    with pytest.raises(gd.LimitError, match="GEOMDEPTH_MAX_DIGITS"):
        gd.exact("1e999999999")
    monkeypatch.setenv("GEOMDEPTH_MAX_DIGITS", "200000")
    assert gd.exact("1e150000") == 10**150000


def test_numbers_past_the_interpreter_s_digit_limit_go_to_text_and_back():
    value = F(7**9000, 3**9500)
    assert gd.exact(full_text(value)) == value


@given(st.fractions(), st.integers(-40, 40), st.integers(1, 20))
def test_decimals_round_in_the_direction_asked(value, exponent, digits):
    value *= F(10) ** exponent
    down, up = (F(decimal_text(value, digits, way)) for way in ("down", "up"))
    assert down <= value <= up
    assert up - down <= abs(value) * F(10) ** (1 - digits)
