import pytest

from survalid.analyses.kinds import parse_spec
from survalid.errors import InputError
from survalid.schema import duration_in


@pytest.mark.parametrize(
    ("text", "unit", "length"),
    [("18 months", "year", 1.5), ("1 Year", "day", 365.25), (".5weeks", "day", 3.5)],
)
def test_durations_convert_between_units(text, unit, length):
    assert duration_in(text, unit) == pytest.approx(length)


def test_a_field_with_two_forms_gets_one_message_under_its_own_name():
    with pytest.raises(InputError, match=r"^model.top: .* equal to 1, or 'auto'$") as refusal:
        parse_spec({"kind": "validation", "dataset": {}, "model": {"top": 0}})
    assert refusal.value.field == "model.top"
