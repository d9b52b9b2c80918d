"""Checking an answer's names, ids, addresses and categories."""

import re
from functools import cache

from toolglass.review.check.answer import Answer, evidence_instead, gives
from toolglass.review.check.mentions import DATE, NAME, TIME, Mention
from toolglass.review.check.records import INPUTS, Cell, Fact, Record
from toolglass.review.check.sentences import Sentence, Word
from toolglass.review.check.subjects import Subject
from toolglass.review.check.units import unit_named
from toolglass.review.check.values import WEEKDAYS, Value
from toolglass.review.check.words import SMALL_WORDS, key_words, stem, stems, word_set

NOT_YET = re.compile(
    r"\b(?:be|being|get|getting|to|before|from|previously|when|after|than|for|awaiting|like|unlike"
    r"|(?:get|have|want) (?:it|this|them))\s+(?:\w+ly\s+)?$",
    re.IGNORECASE,
)
ADVICE = re.compile(
    r"\b(?:try|visit|consider|ask|according to|known as|called|like|similar|enjoy"
    r"|you (?:could|might|may (?:want|wish)))\b",
    re.IGNORECASE,
)
# Only a person or a firm does these, so the word before is a name.
DOES = re.compile(
    r" (?:sold|placed|ordered|bought|earn(?:s|ed)|handled|owes|spent|works|manages|leads|averaged|made|paid"
    r"|ha[sd] the (?:most|\w+est))\b"
)
ALIAS = re.compile(r"\s*(?:\(|(?:has|with|is) (?:the )?(?=\w+ ))\s*(?:(?:ID|id|SKU|code|number|no\.):? ?#?)?")
CAN_HELP = re.compile(r" (?:can|could|may|might|should be able to) (?:confirm|help|advise|tell)\b")
PART_OF_A_PAGE = re.compile(r"[”\"]? (?:page|button|tab|menu|link|screen)\b")
INSTITUTIONS = word_set("Act Regulation Regulations Directive Desk Helpdesk")
LABEL_WORDS = re.compile(r"(?:\w+est|best|top|most|total|average|overall|both|two|three|other)\b", re.IGNORECASE)
COMMON_NAMES = frozenset(
    stems(
        "Celsius Fahrenheit Kelvin Internet Mr Mrs Ms Dr Note Total Yes No OK Step Question Order Inc Ltd "
        "Christmas Easter Thanksgiving Excel PDF Customer Service Support " + " ".join(WEEKDAYS)
    )
)


def check_names(answer: Answer, sentence: Sentence) -> None:
    for value in sentence.values:
        if value.kind in ("code", "address"):
            _check_code(answer, sentence, value)
    for mention in answer.subjects.mentions(sentence):
        if mention.cells and not (sentence.is_conditional if mention.is_proper else sentence.is_supposed)(
            mention.start
        ):
            _check_mention(answer, sentence, mention)
    if answer.data.has_results and not sentence.is_heading and not answer.capitalises_nouns:
        for words in _capitalised(sentence):
            _check_unknown(answer, sentence, words)


def _check_code(answer: Answer, sentence: Sentence, value: Value) -> None:
    data, written = answer.data, answer.text[value.start : value.end]
    facts = data.codes.get(value.key, [])
    is_telling = value.kind == "address" or sum(map(str.isdigit, written)) > 2
    if found := [each for each in facts if each.source.is_evidence]:
        is_mention = any(
            each.start <= value.start < each.end and not each.is_key for each in answer.subjects.mentions(sentence)
        )
        if is_telling and not (is_mention and answer.subjects.of(sentence, value.start, value.end)):
            answer.add(
                value.start, value.end, "name", "supported", f"It is in {found[0].source.label}.", [found[0].evidence()]
            )
    elif (
        not facts
        and data.has_results
        and not data.has_code(value.key)
        and not re.search(r"\b(?:e\.g|example|such as|like)\b", sentence.before(value.start))
    ):
        shape = _shape(written)
        alike = [
            each[0]
            for each in list(data.codes.values())[:500]
            if each[0].source.is_evidence and _shape(each[0].written) == shape
        ]
        if is_telling or alike:
            reason = f"No result has {written}." + (
                f" {gives(alike).capitalize()[:1]}{gives(alike)[1:]}" if len(alike) == 1 else ""
            )
            answer.add(
                value.start, value.end, "name", "problem", reason, evidence_instead(alike) if len(alike) == 1 else []
            )


def _shape(code: str) -> str:
    return re.sub(r"\d", "0", code)


def _check_mention(answer: Answer, sentence: Sentence, mention: Mention) -> None:
    """Check that a category or a name belongs to the record that the sentence gives it to."""
    cells = [each for each in mention.cells[:50] if each.source.is_evidence and each.record.table.name != INPUTS]
    fields = {each.field for each in cells if not each.is_key or each.record.parent_is_named}
    owners = [
        each
        for each in answer.subjects.of(sentence, mention.start, mention.end)
        if each.field not in fields and each.keys != mention.keys
    ]
    owners = [each for each in owners if each.mentions[0].is_key or each.field in (DATE, TIME)] or owners
    if mention.field.startswith("(part)"):
        owners = [each for each in owners if each.field == NAME]
    if cells and mention.is_key:
        _check_heading(answer, sentence, mention)
    if cells and mention.is_key and not sentence.is_denied(mention.start):
        _check_alias(answer, sentence, mention)
    if (
        not fields
        or (not mention.has_rivals and not mention.is_proper)
        or not _is_meant(mention, cells[0])
        or sentence.is_denied(mention.start)
    ):
        return
    if not owners:
        if mention.is_whole and len(answer.data.only_records) == 1 and len(mention.written) > 3:
            _support(answer, mention, cells[0])
        return
    *others, owner = sorted(owners, key=lambda each: not each.is_carried)
    parts = (
        [Subject([each], owner.is_carried) for each in owner.mentions]
        if not owner.is_carried and owner.field != DATE
        else [owner]
    )
    rivals = [
        each for each in answer.subjects.mentions(sentence) if each.field == mention.field and each is not mention
    ]
    for part in parts if len(rivals) < 1 else [owner]:
        scope = answer.scope_of([part, *others])
        own = [cell for record in scope.records for cell in record.cells if cell.field in fields and cell.name]
        holder = next((record for record in scope.records if not mention.keys.isdisjoint(record.keys)), None)
        if holder:
            if mention.is_whole and (cell := next((each for each in holder.cells if each.name in mention.keys), None)):
                _support(answer, mention, cell)
        elif own and _is_plain_statement(answer, sentence, mention, scope.records, rivals, owner):
            facts = [Fact.of(each) for each in own]
            answer.add(
                mention.start,
                mention.end,
                "name" if mention.is_proper else "category",
                "problem",
                gives(facts, scope.suffix),
                evidence_instead(facts, Fact.of(cells[0])),
            )


def _check_alias(answer: Answer, sentence: Sentence, mention: Mention) -> None:
    """Object to “A (B)”, where A and B are two kinds of name for different records."""
    other = next(
        (
            each
            for each in answer.subjects.mentions(sentence)
            if each.is_key and each.end < mention.start and ALIAS.fullmatch(sentence.answer, each.end, mention.start)
        ),
        None,
    )
    if other and other.cells[0].field != mention.cells[0].field:
        records = answer.scope_of([Subject([other])]).records
        own = [Fact.of(cell) for record in records for cell in record.cells if cell.field == mention.cells[0].field]
        if own and all(mention.keys.isdisjoint(each.keys) for each in records):
            answer.add(
                mention.start,
                mention.end,
                "name",
                "problem",
                gives(own, f" for {other.written}"),
                evidence_instead(own),
            )


def _check_heading(answer: Answer, sentence: Sentence, mention: Mention) -> None:
    """Check a listed record against the category in the line that the list stands under."""
    for above in sentence.above[:1] if not sentence.is_cell else ():
        mentions = [
            each for each in answer.subjects.mentions(above) if each.cells and each.is_whole and not each.is_key
        ]
        for category in mentions:
            is_alone = [each.field for each in [*mentions, *answer.subjects.mentions(sentence)]].count(
                category.field
            ) == 1
            records = answer.scope_of([Subject([mention])]).records
            own = [
                Fact.of(cell)
                for record in records
                for cell in record.cells
                if cell.field == category.field and record.table.name != INPUTS
            ]
            if (
                is_alone
                and own
                and _is_meant(category, category.cells[0])
                and not above.is_denied(above.end)
                and all(category.keys.isdisjoint(each.keys) for each in records)
            ):
                answer.add(mention.start, mention.end, "name", "problem", gives(own), evidence_instead(own))


def _is_meant(mention: Mention, cell: Cell) -> bool:
    """Say whether a word is the category itself. “Delivery” and “ship” only share a stem with a state."""
    text, written = cell.text.casefold(), mention.written.casefold()
    return not (text.endswith(("ed", "ing")) and " " not in text) or (written[:4], written[-2:]) == (
        text[:4],
        text[-2:],
    )


def _is_plain_statement(
    answer: Answer, sentence: Sentence, mention: Mention, records: list[Record], rivals: list[Mention], owner: Subject
) -> bool:
    if (
        not mention.is_proper
        and NOT_YET.search(sentence.before(mention.start))
        and (mention.written.endswith("ed") or "be" not in sentence.before(mention.start, 4))
    ):
        return False
    if sentence.is_intended(mention.start):
        return False
    is_series = records[0].table.is_series
    has_own = any(not each.keys.isdisjoint(record.keys) for each in rivals for record in records[:20])
    is_field = any(stem(mention.written) in key_words(cell.field) for cell in records[0].cells)
    if records[-1].table.lacks_names and rivals and not is_series:
        return False
    if is_series:
        return not owner.is_carried or mention.is_whole
    return (
        not has_own
        and not is_field
        and (mention.is_whole or mention.is_proper)
        and (not owner.is_carried or (len(owner.mentions) == 1 and not rivals) or sentence.starts_with_pronoun)
    )


def _support(answer: Answer, mention: Mention, cell: Cell) -> None:
    fact = Fact.of(cell)
    answer.add(
        mention.start,
        mention.end,
        "name" if mention.is_proper else "category",
        "supported",
        gives([fact]),
        [fact.evidence()],
    )


def _capitalised(sentence: Sentence) -> list[list[Word]]:
    """Return the runs of capitalised words."""
    runs: list[list[Word]] = []
    for word in sentence.words:
        is_capital = word.text[0].isupper() or (word.text[1:2].isupper() and word.text.isalpha())
        if (
            is_capital
            and word.text.casefold() not in SMALL_WORDS
            and not any(each.start <= word.start < each.end for each in sentence.values)
        ):
            if runs and sentence.answer[runs[-1][-1].end : word.start] in (" ", "-"):
                runs[-1].append(word)
            else:
                runs.append([word])
    return runs


def _check_unknown(answer: Answer, sentence: Sentence, words: list[Word]) -> None:
    """Object to a name that is nowhere in the results, the questions or the instructions."""
    start, end = words[0].start, words[-1].end
    before = sentence.before(start, 200)
    opens = not re.search(r"\w[^:(“\"!–—-]*$", before) or before.rstrip().endswith("-")
    unknown = [word for word in words if not _is_known(answer, word)]
    if not unknown and not opens and _is_only_an_example(answer, words):
        answer.add(start, end, "name", "problem", f"No result or question has “{answer.text[start:end]}”.")
    is_advice = ADVICE.search(before + words[0].text) or CAN_HELP.match(sentence.after(end))
    if not unknown or sentence.is_conditional(start) or sentence.is_denied(start) or is_advice:
        return
    if len(words) > 1 and "".join(word.text[0] for word in words).casefold() in answer.data.vocabulary - SMALL_WORDS:
        return
    known = tuple(word.stem for word in words if word not in unknown)
    is_a_menu = re.search(r"(?:\b(?:under|click|select|choose|go to|My)|&) $", before)
    is_a_place = (
        is_a_menu or PART_OF_A_PAGE.match(sentence.after(end)) or (words[1:] and words[-1].text in INSTITUTIONS)
    )
    if is_a_place or any(cell.text[:1].isupper() for cell in answer.data.cells_named.get(known, [])[:5]):
        return
    if opens:
        # Any word may have a capital here, and so may every word of a label.
        is_label = sentence.is_cell or re.match(r"\s*(?::|[-–—]\s|$)", sentence.after(end))
        is_like_a_name = (
            len(words) > 1
            and any(word.stem in answer.data.key_name_words for word in words)
            and any(each.kind == "number" for each in sentence.values)
            and not any(each.is_subject and each.start >= end for each in answer.subjects.mentions(sentence))
        )
        is_like_a_name = (
            is_like_a_name
            and not any(each.is_whole and each.is_key for each in answer.subjects.mentions(sentence))
            and not LABEL_WORDS.match(sentence.text)
        )
        is_like_a_name = is_like_a_name or (
            not before.strip()
            and bool(DOES.match(sentence.after(end)))
            and not re.search(r"(?:s|ing|one|body)$", words[-1].text)
            and bool(answer.data.recurring_fields)
        )
        if (
            not is_like_a_name
            and not _stands_among_names(answer, sentence, start)
            and (is_label or unknown == words[:1])
        ):
            return
    elif re.search(r"[A-Z]\w+, $" if len(words) == 1 else r"\b(?:in|of) (?:[A-Z]\w+ ?)+, $", before) and not re.match(
        r",? (?:and|or)\b", sentence.after(end)
    ):
        # A place is often followed by its region.
        return
    answer.add(start, end, "name", "problem", f"No result or question has “{answer.text[start:end]}”.")


def _is_only_an_example(answer: Answer, words: list[Word]) -> bool:
    """Say whether a name is only in a tool's description, and stands in place of a name that was looked up."""
    data = answer.data
    names = [cell for each in data.only_records for cell in each.cells if cell.name and cell.text.istitle()]
    return (
        any(len(each.name) == len(words) > 1 and set(each.name).isdisjoint(stems(answer.text)) for each in names)
        and answer.text[words[0].start : words[-1].end] in data.background
        and not any(words[-1].text in f"{each.text} {each.about}" for each in data.sources)
    )


def _stands_among_names(answer: Answer, sentence: Sentence, start: int) -> bool:
    """Say whether the data's names stand in the same place of other rows or items, or under the same label."""
    if sentence.is_cell:
        peers = [
            each
            for each in answer.sentences
            if each.is_cell and each.above[:1] == sentence.above[:1] and each is not sentence
        ]
        named = sum(
            any(
                mention.is_whole and mention.is_proper and mention.start == each.start
                for mention in answer.subjects.mentions(each)
            )
            for each in peers[:10]
        )
        is_summary = re.match(
            r"(?:grand |sub-?)?total|overall|average|sum|all\b|other|combined|difference|shipping|tax|discount",
            sentence.text,
            re.IGNORECASE,
        )
        return bool(peers) and named * 2 >= len(peers[:10]) and not is_summary and not sentence.is_heading
    label = sentence.before(start, 200).strip(" :")
    cells = (cell for record in answer.data.only_records for cell in record.cells)
    return bool(label) and any(
        cell.name and cell.text[:1].isupper() and set(stems(label)) <= set(key_words(cell.field)) for cell in cells
    )


def _is_known(answer: Answer, word: Word) -> bool:
    data, text = answer.data, word.text
    if len(text) < 3 or word.stem in data.vocabulary or word.stem in COMMON_NAMES or unit_named(text):
        return True
    if text.isupper() and (
        len(text) < 4
        and not any(
            len(name[0]) == len(text) and cells[0].text.isupper()
            for name, cells in list(data.cells_named.items())[:200]
            if name
        )
    ):
        return True
    if re.search(r"(?:ian|ean|can|ese|ish)s?$", text) or word.stem[:5] in data.beginnings or text in _languages():
        return True
    return any(code in data.vocabulary for code in _country_codes().get(word.stem, ())) or (
        not answer.is_english and word.stem[:3] in {each[:3] for each in data.beginnings}
    )


@cache
def _languages() -> frozenset[str]:
    """Return the names of languages, which are also the adjectives for many countries."""
    from babel import Locale

    return frozenset(name for code, name in Locale("en").languages.items() if len(code) == 2)


@cache
def _country_codes() -> dict[str, list[str]]:
    """Return the codes of the countries that have each word in their name."""
    from babel import Locale

    codes: dict[str, list[str]] = {}
    for code, name in Locale("en").territories.items():
        for word in stems(name):
            codes.setdefault(word, []).append(code.casefold())
    return codes
