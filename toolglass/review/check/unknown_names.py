"""Marking a name that is nowhere in the results, the questions or the instructions."""

import re
from functools import cache

from toolglass.fields.months import WEEKDAYS
from toolglass.review.check.answer import Answer
from toolglass.review.check.sentences import Sentence, Word
from toolglass.review.check.units import unit_named
from toolglass.review.check.words import SMALL_WORDS, key_words, stems, word_set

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


def check_unknown_names(answer: Answer, sentence: Sentence) -> None:
    if not answer.data.has_results or sentence.is_heading or answer.capitalises_nouns:
        return
    for words in _capitalised(sentence):
        if _is_made_up(answer, sentence, words):
            start, end = words[0].start, words[-1].end
            answer.add(start, end, "name", "problem", f"No result or question has “{answer.text[start:end]}”.")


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


def _is_made_up(answer: Answer, sentence: Sentence, words: list[Word]) -> bool:
    """Say whether capitalised words are a name that is nowhere in the results, the questions or the instructions."""
    start, end = words[0].start, words[-1].end
    before, after = sentence.before(start, 200), sentence.after(end)
    is_at_start = not re.search(r"\w[^:(“\"!–—-]*$", before) or before.rstrip().endswith("-")
    if not (unknown := [word for word in words if not _is_known(answer, word)]):
        return not is_at_start and _is_only_an_example(answer, words)
    is_advice = ADVICE.search(before + words[0].text) or CAN_HELP.match(after)
    if sentence.is_conditional(start) or sentence.is_denied(start) or is_advice:
        return False
    initials = "".join(word.text[0] for word in words).casefold()
    if len(words) > 1 and initials in answer.data.vocabulary and initials not in SMALL_WORDS:
        return False
    is_on_a_page = re.search(r"(?:\b(?:under|click|select|choose|go to|My)|&) $", before) or PART_OF_A_PAGE.match(after)
    if is_on_a_page or (words[1:] and words[-1].text in INSTITUTIONS):
        return False
    known = tuple(word.stem for word in words if word not in unknown)
    if any(cell.text[:1].isupper() for cell in answer.data.cells_named.get(known, [])[:5]):
        return False
    if is_at_start:
        # Any word may have a capital here, and so may every word of a label.
        is_label = sentence.is_cell or re.match(r"\s*(?::|[-–—]\s|$)", after)
        may_be_plain_words = is_label or unknown == words[:1]
        return (
            not may_be_plain_words
            or _is_used_as_a_name(answer, sentence, words)
            or _stands_among_names(answer, sentence, start)
        )
    # A place is often followed by its region.
    follows_a_place = re.search(r"[A-Z]\w+, $" if len(words) == 1 else r"\b(?:in|of) (?:[A-Z]\w+ ?)+, $", before)
    return not follows_a_place or bool(re.match(r",? (?:and|or)\b", after))


def _is_used_as_a_name(answer: Answer, sentence: Sentence, words: list[Word]) -> bool:
    """Say whether a sentence's first words are like a record's name and have a figure, or do what a person does."""
    data, mentions, end = answer.data, answer.subjects.mentions(sentence), words[-1].end
    has_another_subject = any(
        (each.is_subject and each.start >= end) or (each.is_whole and each.is_key) for each in mentions
    )
    is_like_a_record = (
        len(words) > 1
        and any(word.stem in data.key_name_words for word in words)
        and any(each.kind == "number" for each in sentence.values)
        and not has_another_subject
        and not LABEL_WORDS.match(sentence.text)
    )
    is_like_a_person = (
        not sentence.before(words[0].start, 200).strip()
        and DOES.match(sentence.after(end))
        and not re.search(r"(?:s|ing|one|body)$", words[-1].text)
        and data.recurring_fields
    )
    return bool(is_like_a_record or is_like_a_person)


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
