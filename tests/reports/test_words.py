import math

import pytest

from survalid.reports import words


@pytest.mark.parametrize(
    ("p", "text"),
    [
        (0.0123, "p = 0.012"),
        (0.05, "p = 0.050"),
        (0.0504, "p = 0.0504"),
        (0.04996, "p = 0.04996"),
        (1.0, "p = 1.0"),
        (1 / 1001, "p = 0.0010"),
        (3.46e-6, "p = 3.5e-6"),
        (1e-9, "p < 1e-9"),
        (0.0, "p < 1e-9"),
    ],
)
def test_a_p_value_is_never_zero_and_keeps_its_side_of_alpha(p, text):
    assert words.p_phrase(p) == text


def test_a_cut_is_as_in_the_data_or_else_rounded_up_past_its_own_patient():
    written = ["12.93", "9", "0.15063161", "-1e-07", "123456789"]
    assert [words.cut_value(float(text)) for text in written] == written
    assert words.cut_value(math.log2(10)) == "3.321929"  # 3.32192809…
    assert words.cut_value(-math.log2(7)) == "-2.807354"  # -2.80735492…


def test_ratios_keep_their_digits_at_any_size():
    values = (0.0042, 0.456, 2.0, 45.37, 1234.0, 2e9, float("inf"))
    assert [words.ratio(x) for x in values] == [
        "0.0042",
        "0.46",
        "2.00",
        "45.4",
        "1,234",
        "2.00e9",
        "∞",
    ]


def test_an_estimated_share_is_all_or_nothing_only_when_it_is():
    shares = (0, 0.004, 0.8, 0.996, 1)
    assert [words.percent(x) for x in shares] == ["0%", "<1%", "80%", ">99%", "100%"]


def test_lists_read_as_english():
    assert [words.series(list("abcd")[:n], 3) for n in range(5)] == [
        "",
        "a",
        "a and b",
        "a, b and c",
        "a, b, c and 1 more",
    ]
