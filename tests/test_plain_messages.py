from typing import Annotated

import pytest
from pydantic import AnyUrl, BaseModel, ConfigDict, Field, ValidationError

from toolglass.exact_json import json_problem, parse_object
from toolglass.refusal import Refusal, first_problem
from toolglass.settings import load_settings
from toolglass.tools.arguments import schema_problems


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid")

    share: Annotated[float, Field(gt=0)] = 1
    address: AnyUrl | None = None


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ('{"share": "half"}', "share must be a number"),
        ('{"address": "x"}', "address has a value that can't be used"),
        ('{"₹": 1}', "₹ isn't a setting that Toolglass knows"),
        ("{oops", "it isn't readable JSON"),
    ],
)
def test_a_validators_own_words_are_never_passed_on(written, said):
    with pytest.raises(ValidationError) as raised:
        Entry.model_validate_json(written)
    assert first_problem(raised.value) == said


@pytest.mark.parametrize(
    ("written", "said"),
    [(f'{{"a": {"9" * 5000}}}', "a number in it is too large"), ('{"₹": 1, "₹": 2}', "“₹” is given twice")],
    ids=["long number", "repeated key"],
)
def test_a_json_parsers_own_words_are_never_passed_on(written, said):
    with pytest.raises(ValueError) as raised:
        parse_object(written)
    assert json_problem(raised.value) == said


def test_a_wrong_input_is_quoted_in_its_own_letters():
    schema = {"properties": {"currency": {"enum": ["₹", "€"]}}}
    assert schema_problems({"currency": "£"}, schema) == '“currency” must be one of "₹", "€", not "£"'


def test_a_wrong_setting_is_described_in_plain_words(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TOOLGLASS_RETRIES", "some")
    with pytest.raises(Refusal, match="TOOLGLASS_RETRIES is wrong: it must be a whole number"):
        load_settings()
