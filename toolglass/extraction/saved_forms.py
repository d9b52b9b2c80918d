"""A visitor's own forms, beside those that come with Toolglass."""

import json
import secrets

from toolglass.conversation.steps import to_json
from toolglass.extraction.form import Form
from toolglass.extraction.forms import FORMS
from toolglass.refusal import Refusal
from toolglass.storage.store import Store

MAX_SAVED_FORMS = 200


def all_forms(store: Store) -> dict[str, Form]:
    """Return the built-in and saved forms by id. The id of a built-in form is its name."""
    saved = {form_id: Form.model_validate(json.loads(payload)) for form_id, payload in store.forms().items()}
    return FORMS | dict(sorted(saved.items(), key=lambda each: each[1].title.casefold()))


def save_form(store: Store, form: Form, form_id: str | None = None) -> str:
    others = {key: other for key, other in all_forms(store).items() if key != form_id}
    if any(other.title.casefold() == form.title.casefold() for other in others.values()):
        raise Refusal(f"There already is a form named “{form.title}”. Give this one another name.")
    if len(others) - len(FORMS) >= MAX_SAVED_FORMS:
        raise Refusal(f"You have {MAX_SAVED_FORMS} forms, which is the limit. Delete one first.")
    form_id = form_id or secrets.token_hex(8)
    store.set_form(form_id, to_json(form.definition() | {"examples": form.examples}))
    return form_id


def with_free_name(store: Store, form: Form) -> Form:
    taken = {other.title.casefold() for other in all_forms(store).values()}
    names = (form.title if number == 1 else f"{form.title[:58]} {number}" for number in range(1, len(taken) + 2))
    return form.model_copy(update={"name": next(name for name in names if name.casefold() not in taken)})
