import json

import pytest

from tests.scripted_server import fills
from tests.support import finish
from toolglass.extraction.form import Form
from toolglass.extraction.forms import FORMS, INVOICE
from toolglass.extraction.saved_forms import all_forms, save_form, with_free_name
from toolglass.extraction.suggestion import suggest_fields, suggested
from toolglass.refusal import Refusal


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_a_form_comes_back_from_its_export_unchanged(form):
    assert Form.from_json(form.to_json()) == form


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ([{"name": "a"}, {"name": "A"}], "two fields are named “a”"),
        ([{"name": "a", "type": "choice"}], "needs at least one choice"),
        ([{"name": "a", "type": "table", "fields": [{"name": "b", "type": "list"}]}], "can't hold a list"),
        ([{"name": "a", "type": "money", "minimum": 2, "maximum": 1}], "minimum above its maximum"),
        ([{"name": "a", "minimum": 2}], "isn't a number"),
        ([{"name": "a\0"}], "ordinary characters"),
        ([], "fields"),
    ],
)
def test_a_form_that_makes_no_sense_is_refused_with_the_reason(fields, cause):
    with pytest.raises(Refusal, match=cause):
        Form.from_json(json.dumps({"name": "f", "fields": fields}))


def test_saved_forms_are_the_visitors_own_and_have_different_names(engine, store):
    with pytest.raises(Refusal, match="already is a form named “Invoice”"):
        save_form(store, INVOICE)
    form_id = save_form(store, with_free_name(store, INVOICE))
    saved = all_forms(store)[form_id]
    assert (saved.name, saved.fields, saved.sum) == ("Invoice 2", INVOICE.fields, INVOICE.sum)
    assert all_forms(engine.store("another")) == FORMS


def test_a_changed_invoice_keeps_the_checks_that_still_have_their_fields():
    fields = tuple(field for field in INVOICE.fields if field.name not in ("shipping", "supplier"))
    form = Form(name="mine", fields=fields).with_checks_of(INVOICE)
    assert (form.sum.added, form.duplicates) == (("tax",), (("invoice_number", "total"),))


def test_suggested_fields_are_made_usable(engine, store, server):
    def column(name, kind, options=None):
        return {"name": name, "description": "It", "type": kind, "options": options, "is_opinion": False}

    columns = [
        column("Guest", "text"),
        column("guest", "date"),
        column("Room", "choice", "single, double, Single"),
        column("Mood", "choice"),
    ]
    server.will(fills(kind_of_document="Booking", columns=columns))
    name, fields = suggested(finish(suggest_fields(engine.turns, store, "Guests and rooms")))
    assert (name, [(field.name, field.type, len(field.choices)) for field in fields]) == (
        "Booking",
        [("Guest", "text", 0), ("Room", "choice", 2), ("Mood", "text", 0)],
    )
