"""Merging the replies for each part of a text into one finding for each field."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from toolglass.conversation.steps import FormCheck
from toolglass.exact_json import parse_object
from toolglass.extraction.evidence import Finding, RowFlag, examine
from toolglass.extraction.form import Form
from toolglass.extraction.habits import Habits
from toolglass.extraction.instructions import is_from_knowledge
from toolglass.extraction.replies import as_stored
from toolglass.extraction.source import SourceText, plain
from toolglass.extraction.totals import flag_other_total, is_total
from toolglass.fields.field import Field
from toolglass.fields.values import is_empty, rows_of, written
from toolglass.text import shorten

# Models are usually sure of a copied value, so slight doubt is flagged. A judgement is flagged only below 50%.
SURE_OF_A_COPY, SURE_OF_A_JUDGEMENT = 0.9, 0.5
MAX_OPTIONS = 6


def findings_of(
    form: Form, text: str, habits: Habits | None, parts: list[FormCheck], combined: dict[str, Any]
) -> dict[str, Finding]:
    document = SourceText(text, habits)
    deductions = form.sum.taken_off if form.sum else ()
    by_field: dict[str, list[Finding]] = {field.name: [] for field in form.fields}
    for part in parts:
        start, end = part.part or (0, len(text))
        part_text = document if len(parts) == 1 else SourceText(text[start:end], document.habits)
        part_text.has_pictures = part.saw_pictures
        source = None if is_from_knowledge(form, text) else part_text
        values = parse_object(part.values or "{}")
        for field in form.fields:
            finding = examine(
                field, as_stored(field, values[field.name]), source, is_deduction=field.name in deductions
            )
            finding.places = [(start + first, start + last) for first, last in finding.places]
            if _is_unsure(finding, part.chances.get(field.name, 1)):
                finding.flags.append("The model was unsure of this.")
            by_field[field.name].append(finding)

    findings = {}
    for field in form.fields:
        whole = examine(field, as_stored(field, combined.get(field.name)), None)
        findings[field.name] = finding = _merged(field, by_field[field.name]) if is_empty(whole.value) else whole
        if field.required and finding.standing == "empty":
            finding.flags.append("It is required, and the model found none.")
        if is_total(form, field) and finding.standing == "found":
            flag_other_total(field, finding, document)
    return findings


def disputed_judgements(form: Form, answers: list[dict[str, Any]]) -> tuple[Field, ...]:
    """Return the judged fields on which the parts of a text disagree."""
    judged = (field for field in form.fields if not (field.is_copied or field.is_plural))
    return tuple(field for field in judged if len({answer[field.name] for answer in answers} - {None}) > 1)


def _is_unsure(finding: Finding, chance: float) -> bool:
    # Over a sign such as £, the doubt is only whether to write GBP instead.
    if finding.value is None or not plain(str(finding.value)):
        return False
    return chance < (SURE_OF_A_COPY if finding.standing == "found" else SURE_OF_A_JUDGEMENT)


def _merged(field: Field, findings: list[Finding]) -> Finding:
    filled = [each for each in findings if not is_empty(each.value)]
    doubted = [each for each in findings if each.standing == "not_found"]
    if len(findings) == 1 or not filled:
        return (doubted or findings)[0]
    if field.is_plural:
        items: list[Any] = [item for each in filled if isinstance(each.value, list) for item in each.value]
        return Finding(
            value=items if field.type == "table" else list(dict.fromkeys(items)),
            standing=(doubted or filled)[0].standing,
            places=[place for each in filled for place in each.places],
            flags=[f"In part {part}: {flag}" for part, each in enumerate(findings, 1) for flag in each.flags],
            row_flags=list(_row_flags_of_parts(findings)),
        )
    keys = [plain(str(each.value)) if field.type == "text" else written(field, each.value) for each in filled]
    rivals = [filled[keys.index(key)] for key, _ in Counter(keys).most_common(MAX_OPTIONS)]
    best = rivals[0].model_copy(deep=True)
    if len(rivals) > 1:
        listed = "; ".join(shorten(written(field, each.value), 60) for each in rivals)
        best.flags.append(f"The document was read in parts, which gave different values: {listed}.")
        best.options = [each.value for each in rivals if isinstance(each.value, str)]
        best.places = [place for each in rivals for place in each.places]
    return best


def _row_flags_of_parts(findings: list[Finding]) -> Iterator[RowFlag]:
    """Yield each part's row flags, numbered as in the whole table."""
    rows_before = 0
    for finding in findings:
        for flag in finding.row_flags:
            yield flag.model_copy(update={"row": rows_before + flag.row})
        rows_before += len(rows_of(finding.value))
