"""Checking each number of an answer against the record and field that its sentence speaks of."""

import re
from collections.abc import Iterable, Sequence

from toolglass.review.check.answer import Answer, Scope, evidence_instead, gives
from toolglass.review.check.arithmetic import OF_ALL, Arithmetic, Operand
from toolglass.review.check.counts import check_count
from toolglass.review.check.data import MAX_NEAR, numbers_of
from toolglass.review.check.figures import Figure, figures_of, named_words
from toolglass.review.check.guesses import guess_for
from toolglass.review.check.passages import Passages, says
from toolglass.review.check.records import ALL, Fact, Record
from toolglass.review.check.result import Evidence, Standing
from toolglass.review.check.sentences import Sentence
from toolglass.review.check.subjects import DATE, TIME
from toolglass.review.check.units import converted, measure_of, units_agree
from toolglass.review.check.words import is_like, key_words, stem, stems
from toolglass.text import shorten

SAYS_NEGATIVE = re.compile(
    r"\b(?:minus|negative|below|loss|lost|down|f[ae]ll\w*|drop\w*|decl\w+|decreas\w+|less|lower|cheaper|owe\w*|debit"
    r"|deficit|refund\w*"
    r"|credit|discount|off|overdrawn|short|spent|paid|charge\w*|withdr\w+|payment|south|west|behind|differen\w+)\b"
    r"|°\s?[SW]\b",
    re.IGNORECASE,
)
OVERALL = re.compile(r"\b(?:highest|lowest|maximum|minimum|peaking|peaked)\b", re.IGNORECASE)
SCALE = re.compile(r"(?:out of|/|\d (?:of|sur|von|de|sobre|su|van))\s*$")
STATES = re.compile(r"\b(?:is|are|was|costs?|at|of)\s+(?:indeed\s+)?$")
CALLED = re.compile(r"\b[Tt]he ([a-z]+) (?:is|was|will be)(?: at| about| around)* $")
MAX_MATCHES = 300
# How far a series may pass a stated end of its range, as a share of that range, before that is worth a mark.
RANGE_SLACK = 0.2


class Numbers:
    def __init__(self, answer: Answer, passages: Passages) -> None:
        self._answer, self._data, self._passages = answer, answer.data, passages
        self._arithmetic = Arithmetic(answer)

    def check(self, sentences: list[Sentence]) -> None:
        """Check the numbers that stand in the data first, as the others may follow from them."""
        for sentence in sentences:
            figures = figures_of(sentence, self._answer.subjects.mentions(sentence))
            for figure in figures if self._answer.is_english else ():
                figure.value.other_number = None
            missing = [each for each in figures if not self._find(each)]
            for figure in missing:
                self._explain(figure)

    def _add(self, figure: Figure, standing: Standing, reason: str, evidence: Iterable[Evidence] = ()) -> None:
        self._answer.add(figure.value.start, figure.value.end, "number", standing, reason, evidence)

    def _scope(self, figure: Figure) -> Scope:
        return self._answer.scope_at(figure.sentence, *figure.span)

    def _same_size(self, figure: Figure, scope: Scope) -> list[Fact]:
        """Return the facts with a figure's digits, whatever their sign and unit. Those in scope come first."""
        value = figure.value
        readings = [each for each in (value.number, value.other_number) if each is not None]
        facts = [fact for number in readings for fact in self._data.numbers_near(number, figure.tolerance)]
        facts += self._data.other_readings.get(value.number, [])
        if value.key:
            facts = [each for each in facts if each.value.key == value.key]
        own = (
            [
                fact
                for column in scope.columns.values()
                for fact in column
                if abs(abs(fact.number) - abs(value.number)) <= figure.tolerance
            ]
            if scope.subjects and len(facts) >= MAX_NEAR
            else []
        )
        return sorted([*facts, *own], key=lambda fact: not scope.holds(fact.record))[:MAX_MATCHES]

    def _is_same(self, figure: Figure, fact: Fact) -> bool:
        said = figure.value
        is_signed_right = (
            (said.number < 0) == (fact.number < 0)
            or not said.number
            or (said.number > 0 and SAYS_NEGATIVE.search(figure.sentence.text))
        )
        return bool(is_signed_right) and units_agree(said.unit, fact.value.unit)

    def _find(self, figure: Figure) -> bool:
        """Add a claim for a figure that stands where its sentence says, and say whether it does."""
        scope, value = self._scope(figure), figure.value
        if value.is_word and value.number == 1 and not figure.noun and not value.unit:
            return True
        if (figure.is_tally and self._check_tally(figure)) or self._names_a_field(figure):
            return True
        matches = [
            each for each in self._same_size(figure, scope) if each.source.is_evidence and self._is_same(figure, each)
        ]
        slots, is_named = figure.slots_among(scope.columns)
        in_records = [
            each
            for each in matches
            if not each.record.table.is_prose and scope.holds(each.record) and not each.cell.is_id
        ]
        fitting = [each for each in in_records if each.slot in slots]
        if not fitting:
            fitting = [
                each
                for each in in_records
                if not (is_named and _is_other_field(figure, each, scope.columns[slots[0]][0]))
            ]
            if check_count(
                self._answer,
                figure,
                may_object=not slots
                and not any(
                    each.cell.only_value and each.number == value.number and scope.subjects and len(scope.records) == 1
                    for each in fitting
                ),
            ):
                return True
            is_chance = (
                figure.is_small and not (scope.subjects and len(scope.records) < 4) and len(self._data.numbers) > 6
            )
            fitting = [
                each
                for each in fitting
                if not is_chance or (value.unit and each.value.unit) or _shares_noun(figure, each)
            ]
        fitting = fitting or [
            each
            for each in matches
            if each.source.is_calculation
            and not (slots and scope.is_firm and any(other.slot in slots for other in matches))
        ]
        if fitting and self._is_of_more_rows(figure, fitting):
            return True
        if fitting:
            column = [each for slot in slots for each in scope.columns[slot]] if figure.extreme else []
            if not self._misses_extreme(figure, scope, column) and not self._misses_one_of_a_list(
                figure, scope, fitting
            ):
                self._support(figure, fitting)
            return True
        in_prose = [each for each in matches if each.record.table.is_prose]
        if in_prose and not (
            slots and scope.is_firm and is_named and not any(scope.holds(each.record) for each in in_prose)
        ):
            verdict = self._passages.judge(figure.sentence, value, in_prose)
            if verdict.match and not verdict.rival:
                self._support(figure, [verdict.match])
                return True
        return False

    def _is_of_more_rows(self, figure: Figure, facts: list[Fact]) -> bool:
        """Object if a figure of a whole table is given as that of the part which the question asked about."""
        sentence, fact = figure.sentence, facts[0]
        if OF_ALL.search(sentence.text) or (
            re.search(r"\b(?:total\w*|sum|average|of|in the)\b", sentence.text, re.IGNORECASE)
            and not fact.cell.field.startswith(f"{ALL} ")
        ):
            return False
        said = sentence.words_in(*sentence.phrase_at(figure.value.start))
        if fact.record.table.is_count and fact.cell.field.startswith(f"{ALL} "):
            part = Fact(fact.record.cells[0], fact.record.cells[0].values[0])
            filters = stems(
                " ".join(cell.text for cell in fact.source.tables[0].records[0].cells if cell.field == "value")
            )
            filters += tuple(
                word
                for field, _ in self._data.columns
                for word in key_words(field)
                if figure.noun and word == figure.noun[0].stem and word not in key_words(fact.cell.field)
            )
            is_stated = any(each.number == part.number for each in sentence.values)
            if not is_stated and any(word.stem in filters for word in said) and not sentence.is_denied(sentence.end):
                reason = f"{fact.source.label} gives {part.written} of these. {figure.written} is all the rows."
                self._add(figure, "problem", reason, evidence_instead([part], fact))
                return True
        elif fact.source.rows_covered.startswith(ALL) and not fact.record.table.is_count:
            asked = {word.text for each in self._answer.question for word in each.words[1:] if word.text.istitle()}
            known = stems(f"{fact.source.text} {fact.source.about}")
            if name := next(
                (each.text for each in said if each.text in asked and each.stem not in known and len(each.text) > 2),
                None,
            ):
                reason = f"In {fact.source.label} this is for {fact.source.rows_covered}, and not for {name}."
                self._add(figure, "problem", reason, [fact.evidence("elsewhere")])
                return True
        return False

    def _names_a_field(self, figure: Figure) -> bool:
        """Say whether a number is part of a field's name, or counts numbered fields such as `line1` and `line2`."""
        noun = figure.noun[0].stem if figure.noun else ""
        is_numbered = any(key_words(field)[-2:] == (noun, f"{figure.value.number:.0f}") for field in self._data.fields)
        return is_numbered or (
            bool(figure.value.unit)
            and any(field.startswith(figure.written.replace(" ", "")) for field in self._data.fields)
        )

    def _check_tally(self, figure: Figure) -> bool:
        """Check a pair such as 3-1 against the fields that exactly two records have. Say whether there are any."""
        pairs = {
            slot: facts
            for slot, facts in self._data.columns.items()
            if len(facts) == 2 and not slot[1] and facts[0].record is not facts[1].record
        }
        if figure.partner and (side_by_side := self._side_by_side(figure.value.number, figure.partner.value.number)):
            self._answer.add(
                *figure.span,
                "number",
                "not_checked",
                "A record has both numbers.",
                [each.evidence("operand") for each in side_by_side],
            )
            return True
        slots, _ = figure.slots_among(pairs)
        slots = slots or list(pairs)
        if not slots or not figure.partner:
            return False
        said = sorted((figure.value.number, figure.partner.value.number))
        is_running = (
            not re.search(r"\b(?:final|end(?:ed|ing))\b", figure.sentence.text) or "after" in figure.sentence.text
        )
        totals = [
            sorted(
                sum(
                    pairs[slot][side].number
                    for slot in pairs
                    if key_words(slot[0])[:-1] == key_words(last[0])[:-1] and slot <= last
                )
                for side in (0, 1)
            )
            for last in pairs
            if last[0][-1:].isdigit()
        ]
        if facts := next((pairs[slot] for slot in slots if sorted(each.number for each in pairs[slot]) == said), None):
            self._answer.add(*figure.span, "number", "supported", gives(facts, ""), [each.evidence() for each in facts])
        elif said in totals or (is_running and not any(slot[0][-1:].isdigit() for slot in slots)):
            self._answer.add(*figure.span, "number", "not_checked", "It may be a count at some moment along the way.")
        else:
            self._answer.add(
                *figure.span, "number", "problem", gives(pairs[slots[0]], ""), evidence_instead(pairs[slots[0]])
            )
        return True

    def _side_by_side(self, one: float, other: float) -> list[Fact]:
        """Return two fields of one record of several that have the two numbers of a pair."""
        for first in self._data.numbers_near(one, 0)[:50]:
            for second in numbers_of([first.record]) if len(first.record.table.records) > 2 else ():
                if second.number == other and second.cell is not first.cell and second.cell.only_value:
                    return [first, second]
        return []

    def _support(self, figure: Figure, facts: list[Fact]) -> None:
        fact = next((each for each in facts if not each.is_echo), facts[0])
        self._arithmetic.stated.append(Operand(fact.number, fact.value.unit or figure.value.unit, fact))
        if fact.is_echo:
            self._add(
                figure, "not_checked", f"{fact.source.label} only repeats what the model gave it.", [fact.evidence()]
            )
        elif name := self._other_measure(figure, fact):
            self._add(
                figure, "not_checked", f"{gives([fact])} No result speaks of “{name}”.", [fact.evidence("elsewhere")]
            )
        elif not SCALE.search(figure.sentence.before(figure.value.start)) or figure.value.number > 10:
            reason = says(fact) if fact.record.table.is_prose and not fact.source.is_calculation else gives([fact])
            is_unnamed = (
                measure_of(figure.value.unit) == "money"
                and not fact.value.unit
                and figure.value.unit not in self._data.currencies
            )
            if is_unnamed and self._data.currencies:
                self._add(
                    figure,
                    "problem",
                    f"{reason} No result or question names the currency {figure.value.unit}.",
                    [fact.evidence("instead")],
                )
            else:
                self._add(
                    figure, "supported", f"{reason} It names no currency." if is_unnamed else reason, [fact.evidence()]
                )

    def _other_measure(self, figure: Figure, fact: Fact) -> str:
        """Return what a sentence calls a figure, if the data has no such word and calls it something else."""
        called = CALLED.search(figure.sentence.before(figure.value.start, 60))
        if (
            not called
            or not fact.cell.field
            or fact.value.unit
            or not self._answer.is_english
            or len(self._data.columns) < 3
        ):
            return ""
        is_known = stem(called[1]) in self._data.vocabulary or any(
            is_like(word, stem(called[1])) for word in self._data.field_words
        )
        return "" if is_known or fact.slot in figure.slots_among([fact.slot])[0] else called[1]

    def _misses_one_of_a_list(self, figure: Figure, scope: Scope, facts: list[Fact]) -> bool:
        """Object to “A and B both cost 5” if one of them doesn't."""
        if (
            not re.search(
                r"\b(?:both|each|all)\b",
                figure.sentence.clause_before(figure.value.start) + figure.sentence.after(figure.value.end, 6),
                re.IGNORECASE,
            )
            or sum(each.kind == "number" and each.unit == figure.value.unit for each in figure.sentence.values) > 1
        ):
            return False
        for mention in (
            each
            for subject in scope.subjects
            if not subject.is_carried and subject.mentions[1:]
            for each in subject.mentions
        ):
            own = [
                each for each in scope.columns.get(facts[0].slot, []) if not mention.keys.isdisjoint(each.record.keys)
            ]
            if own and not any(figure.equals(each.number) for each in own):
                self._add(figure, "problem", gives(own, f" for {mention.written}"), evidence_instead(own))
                return True
        return False

    def _misses_extreme(self, figure: Figure, scope: Scope, column: list[Fact]) -> bool:
        """Object to a lowest or highest value, or an end of a range, that the data goes beyond."""
        if not column or not all(each.cell.only_value for each in column[:5]):
            return False
        is_series = column[0].record.table.is_series
        if is_series and not figure.partner and OVERALL.search(figure.sentence.answer, figure.left, figure.value.start):
            # In “the lowest is 3, on Friday”, the date says when it is, and doesn't limit what it is the lowest of.
            dates = [
                each
                for each in scope.subjects
                if each.field in (DATE, TIME) and each.mentions[0].start > figure.left and not each.mentions[0].is_span
            ]
            scope = self._answer.scope_of(
                [each for each in scope.subjects if each not in dates and not each.is_carried]
            )
            column = [
                each for slot in dict.fromkeys(each.slot for each in column) for each in scope.columns.get(slot, [])
            ]
        elif not is_series and (not figure.partner or figure.mentions or len({each.slot for each in column}) > 1):
            return False
        low, high = min(column, key=figure.number_of), max(column, key=figure.number_of)
        fact = low if figure.extreme == "low" else high
        slack = max(figure.tolerance * 2, (figure.number_of(high) - figure.number_of(low)) * RANGE_SLACK)
        if abs(figure.number_of(fact) - figure.value.number) <= slack:
            return False
        end = "lowest" if figure.extreme == "low" else "highest"
        where = f" ({shorten(fact.record.title, 40)})" if fact.record.title else ""
        self._add(
            figure,
            "problem",
            f"The {end} in {fact.source.label}{scope.suffix} is {fact.written}{where}.",
            [fact.evidence("instead")],
        )
        return True

    def _explain(self, figure: Figure) -> None:
        """Add a claim for a figure that doesn't stand where its sentence says."""
        scope, value, sentence = self._scope(figure), figure.value, figure.sentence
        same_size = self._same_size(figure, scope)
        found = [each for each in same_size if each.source.is_evidence and not each.cell.is_id]
        elsewhere = [each for each in found if self._is_same(figure, each)]
        typed = next((each for each in same_size if not each.source.is_evidence and self._is_same(figure, each)), None)
        slots, is_named = figure.slots_among(scope.columns)
        if (
            not slots
            and scope.subjects
            and (
                not figure.is_small
                or (
                    scope.is_firm
                    and len(scope.records) == 1
                    and not value.is_word
                    and not value.unit
                    and not figure.noun
                )
            )
        ):
            slots = [slot for slot in dict.fromkeys(each.slot for each in elsewhere) if slot in scope.columns]
            is_only_figure = scope.is_firm and sum(each.kind == "number" for each in sentence.values) == 1
            if (
                not slots
                and is_only_figure
                and elsewhere
                and len(scope.columns) == 1
                and not value.unit
                and not figure.noun
            ):
                slots = list(scope.columns)
        column = [each for slot in slots for each in scope.columns[slot]]
        if self._is_converted(figure, scope, column) or (
            figure.limit and self._check_limit(figure, scope, column, is_typed=bool(typed))
        ):
            return
        is_in_column = any(each.slot in slots or (each.record.table.is_prose and each.value.unit) for each in elsewhere)
        # A figure that is called by a field's name, and stands in the data as it is, wasn't worked out.
        is_quoted = (
            is_named
            and len(column) == 1
            and any(
                each.cell.only_value and (each.slot in slots or each.record is column[0].record) for each in elsewhere
            )
            and bool(figure.noun or STATES.search(sentence.before(value.start)))
            and len(figures_of(sentence, figure.mentions)) == 1
            and not re.search(r"\b(?:more|fewer|less|than|extra|together|combined|both)\b", sentence.text)
        )
        if (
            not is_quoted
            and not (typed and not is_in_column)
            and (working := self._arithmetic.working_for(figure, scope, is_in_column))
        ):
            self._arithmetic.stated.append(Operand(working.number, working.unit or value.unit, None))
            self._add(figure, "worked_out", working.sentence, working.evidence)
            return
        is_misread = any(scope.holds(each.record) and each.slot in slots for each in found)
        if not (is_in_column or typed or is_misread or is_quoted) and (
            guess := guess_for(self._answer, self._arithmetic, figure, scope, bool(elsewhere))
        ):
            self._arithmetic.stated.append(Operand(value.number, value.unit, None))
            self._add(
                figure,
                "not_checked",
                f"No result has it, but it may be {guess.how.format(*guess.operands)}.",
                guess.evidence,
            )
            return
        if (value.is_word and value.number == 1 and not is_named) or (figure.limit and value.is_word):
            return
        in_prose = [each for each in elsewhere if each.record.table.is_prose]
        verdict = self._passages.judge(sentence, value, in_prose) if in_prose and not typed else None
        if (
            verdict
            and verdict.match
            and verdict.rival
            and not sentence.is_question
            and not re.search(r"\bnot $", sentence.before(value.start))
        ):
            self._add(figure, "problem", says(verdict.rival), evidence_instead([verdict.rival], verdict.match))
            return
        is_unstated = sentence.is_supposed(value.start) or sentence.is_denied(value.start)
        if typed:
            is_contradicted = (
                column
                and scope.is_firm
                and (is_in_column or STATES.search(sentence.before(value.start)))
                and not is_unstated
                and not figure.noun
                and (value.unit or is_named)
            )
            if not is_contradicted or re.search(
                r"\b(?:budget|limit|you)\w*\b", sentence.clause_before(value.start), re.IGNORECASE
            ):
                self._arithmetic.stated.append(Operand(typed.number, typed.value.unit, typed))
                if typed.source.place.origin == "edited_inputs":
                    self._add(figure, "supported", f"It is in {typed.source.label}.", [typed.evidence()])
                return
        if (
            figure.is_small
            and not value.unit
            and (
                SCALE.search(sentence.before(value.start)) or (not column and not found and len(self._data.numbers) > 1)
            )
        ):
            self._leave(figure)
            return
        if (
            is_unstated
            and not (column and scope.is_firm and not sentence.is_denied(value.start) and value.unit)
            and (elsewhere or figure.is_small or not self._data.has_results or sentence.is_question or not value.unit)
        ):
            return
        if (sentence.is_conditional(value.start) or (figure.limit and not value.unit)) and not (
            column and scope.is_firm
        ):
            self._leave(figure, "It is only a condition or a limit.")
        else:
            self._object(figure, scope, column, found, elsewhere)

    def _object(
        self, figure: Figure, scope: Scope, column: list[Fact], found: list[Fact], elsewhere: list[Fact]
    ) -> None:
        value = figure.value
        # The parts of one thing repeat its figures under many names, so another field's name proves nothing.
        if elsewhere and any(each.has_sections for each in elsewhere[0].source.tables) and len(scope.records) != 1:
            column = []
        said = {word.stem for word in figure.cues[0]}.difference(
            *(_names_of(each, True) for each in scope.records[:20])
        )
        if any(not said.isdisjoint(_names_of(each.record, not scope.is_firm)) for each in elsewhere[:5]):
            self._leave(figure, "The sentence may be about either of two records.")
            return
        if self._may_be_anothers(figure, elsewhere, scope):
            self._leave(figure, "The sentence may be about either of two records.")
            return
        near = self._data.numbers_near(
            value.number, min(abs(value.number) / 50, 500 if not value.number % 1000 else 50)
        )
        rounded = [
            each
            for each in near
            if each.cell.only_value and each.source.is_data and scope.holds(each.record) and each.number % 10
        ]
        if rounded and not elsewhere and not value.number % 100 and self._is_same(figure, rounded[0]):
            self._add(
                figure, "not_checked", f"It may be {rounded[0].written}, rounded.", [rounded[0].evidence("operand")]
            )
            return
        if self._is_spent(figure, scope, column):
            self._leave(figure, "The sentence has already given this figure for what it names.")
            return
        # A count of things is no rival of amounts with decimals.
        if (
            figure.is_small
            and (figure.noun or value.is_word)
            and not value.unit
            and any(each.number % 1 for each in column[:20])
        ):
            column = []
        in_prose = [each for each in elsewhere if each.record.table.is_prose]
        verdict = self._passages.judge(figure.sentence, value, in_prose)
        mistaken = [
            each
            for each in found
            if scope.holds(each.record)
            and not elsewhere
            and (each.value.unit or each.number * value.number < 0)
            and (each in column or not (value.is_word or (figure.is_small and measure_of(value.unit) == "time")))
        ]
        if self._data.is_in_remarks(figure.written) and not elsewhere and not mistaken:
            self._leave(figure, "It is only in a remark, an error or a much earlier result.")
        elif mistaken and (
            not mistaken[0].value.unit or not value.unit or measure_of(value.unit) == measure_of(mistaken[0].value.unit)
        ):
            differs = "sign" if units_agree(value.unit, mistaken[0].value.unit) else "unit"
            self._add(
                figure, "problem", f"{gives(mistaken[:1])} The {differs} differs.", evidence_instead(mistaken[:1])
            )
        elif (
            column
            and (scope.subjects or not elsewhere or any(each.cell.only_value for each in elsewhere))
            and not (verdict.rival and not scope.subjects)
        ):
            column = [each for each in column if each.slot == column[0].slot]
            other = next((each for each in elsewhere if scope.holds(each.record)), None) or next(
                (each for each in elsewhere if each.slot == column[0].slot), None
            )
            self._add(
                figure,
                "problem",
                gives(column, scope.suffix) + _belongs(figure, scope, other),
                evidence_instead(column, other),
            )
        elif verdict.rival:
            self._add(figure, "problem", says(verdict.rival), evidence_instead([verdict.rival], verdict.match))
        elif (
            scope.is_firm
            and all(each.table.source.gave_nothing and not each.parent for each in scope.records)
            and not figure.is_small
        ):
            source = scope.records[0].table.source
            self._add(figure, "problem", f"{source.label} gave nothing{scope.suffix}.", [source.evidence()])
        elif elsewhere or any(each.cell.is_id for each in self._same_size(figure, scope)):
            self._leave(figure, "The results have this number, but not plainly for the same thing.")
        elif (
            not self._data.has_results
            or (figure.is_small and measure_of(value.unit) in ("", "time") and len(self._data.numbers) > 1)
            or value.is_word
        ):
            self._leave(figure)
        else:
            self._add(figure, "problem", f"No result has {figure.written}, and it doesn't follow from their numbers.")

    def _may_be_anothers(self, figure: Figure, elsewhere: list[Fact], scope: Scope) -> bool:
        """Say whether the sentence opens with the figure's true owner, and gives that no other figure of the kind."""
        sentence = figure.sentence
        first = next((each for each in figure.mentions if each.is_subject and each.cells), None)
        alike = [each for each in figures_of(sentence, figure.mentions) if each.value.unit == figure.value.unit]
        return bool(
            first
            and first.end < figure.value.start == alike[0].value.start
            and any(not first.keys.isdisjoint(each.record.keys) and not scope.holds(each.record) for each in elsewhere)
            and any(each.field == first.field and first not in each.mentions for each in scope.subjects)
        )

    def _is_spent(self, figure: Figure, scope: Scope, column: list[Fact]) -> bool:
        """Say whether another phrase has rightly given the subject's value, so that this one is something else."""
        sentence = figure.sentence
        start, end = sentence.phrase_at(figure.value.start)
        is_named_here = any(start <= each.start < end for subject in scope.subjects for each in subject.mentions)
        if is_named_here or figure.partner or not 0 < len(column) < 4:
            return False
        given = {
            (item.place, item.span)
            for claim in self._answer.claims_in(sentence.start, sentence.end)
            for item in claim.evidence
            if claim.standing == "supported"
        }
        return not figure.slots_among(scope.columns)[1] and any(
            (each.source.place, each.evidence().span) in given for each in column
        )

    def _leave(self, figure: Figure, reason: str = "Nothing in the results is plainly about this.") -> None:
        if not figure.value.is_word and not SCALE.search(figure.sentence.before(figure.value.start)):
            self._add(figure, "not_checked", reason)

    def _is_converted(self, figure: Figure, scope: Scope, column: list[Fact]) -> bool:
        """Add a claim if a figure is a fact in another unit, a fraction as a percentage, or cents as money."""
        value = figure.value
        sizes = {unit: converted(value.number, value.unit, unit) for unit in self._data.units}
        candidates = [
            fact
            for unit, size in sizes.items()
            if size is not None
            for fact in self._data.numbers_near(
                size, abs((converted(value.number + figure.tolerance, value.unit, unit) or 0) - size) + abs(size) / 50
            )[:MAX_MATCHES]
            if fact.value.unit == unit
            and (
                figure.equals(figure.number_of(fact))
                or (measure_of(unit) == "time" and abs(size - fact.number) < abs(size) / 50)
            )
        ]
        if value.unit == "%":
            candidates += [
                each
                for each in self._data.numbers_near(value.number / 100, figure.tolerance / 100)
                if not each.value.unit and 0 < abs(each.number) < 1
            ]
        elif measure_of(value.unit) == "money":
            candidates += [
                each
                for each in self._data.numbers_near(value.number * 100, 0)
                if not each.value.unit and not {"cent", "amount", "minor"}.isdisjoint(key_words(each.cell.field))
            ]
        slots = {
            each.slot for each in column[:MAX_MATCHES] if value.unit != "%" or abs(each.number) <= 1 or each.value.unit
        }
        for fact in candidates:
            if fact.source.is_evidence and (
                fact.record.table.is_prose or (scope.holds(fact.record) and (not slots or fact.slot in slots))
            ):
                self._arithmetic.stated.append(Operand(value.number, value.unit, fact))
                self._add(
                    figure,
                    "worked_out",
                    f"Worked out from {fact.written}, in {fact.source.label}.",
                    [fact.evidence("operand")],
                )
                return True
        return False

    def _check_limit(self, figure: Figure, scope: Scope, column: Sequence[Fact], is_typed: bool) -> bool:
        """Check “over 90” or “under 50”, and say whether that settled the figure."""
        number, sentence = figure.value.number, figure.sentence
        if not column:
            near = [
                each
                for each in self._data.numbers_near(number, abs(number) / 5)
                if each.source.is_evidence
                and units_agree(each.value.unit, figure.value.unit)
                and not each.record.table.is_prose
            ]
            if not near or is_typed:
                return False
            column = near
        passing = [
            each
            for each in column
            if (figure.number_of(each) >= number) == (figure.limit == "low") or each.number == number
        ]
        if (
            sentence.is_denied(figure.value.start)
            or sentence.is_supposed(figure.value.start)
            or (is_typed and not scope.subjects)
        ):
            return True
        if passing:
            fact = min(passing, key=lambda each: abs(each.number - number))
            if scope.subjects or abs(fact.number - number) <= abs(number) / 5:
                self._add(figure, "worked_out", gives([fact]), [fact.evidence("operand")])
            else:
                self._leave(figure)
        elif (
            figure.limit == "low"
            and sum(each.number for each in column) >= number
            and len(column) > 1
            and not column[0].record.table.is_series
        ):
            self._leave(figure)
        else:
            self._add(figure, "problem", gives(column, scope.suffix), evidence_instead(column))
        return True


def _is_other_field(figure: Figure, fact: Fact, wanted: Fact) -> bool:
    """Say whether a fact is plainly of another field than the one that the sentence names."""
    said = frozenset(
        word.stem for words in figure.cues for word in words if words is figure.cues[0] or figure.sentence.is_cell
    )
    is_also_named = fact.cell.field and len(named_words(fact.cell.field, said)) == len(set(key_words(fact.cell.field)))
    is_unit_apart = figure.value.unit == fact.value.unit != wanted.value.unit
    return len(fact.cell.values) == 1 == len(wanted.cell.values) and not (
        is_also_named
        or is_unit_apart
        or (fact.record.parent is wanted.record and bool(fact.record.title))
        or fact.cell.name
        or fact.record.table.is_count
        or fact.source.is_calculation
        or not fact.cell.field
    )


def _names_of(record: Record, with_categories: bool) -> set[str]:
    """Return the words by which a sentence might call a record."""
    if record.table.is_series or record.table.has_sections:
        return set()
    return {word for cell in record.cells if cell.is_key or with_categories for word in cell.name}


def _shares_noun(figure: Figure, fact: Fact) -> bool:
    return (
        any(word.text.casefold()[:4] in fact.cell.text.casefold() for word in figure.noun) or fact.record.table.is_count
    )


def _belongs(figure: Figure, scope: Scope, fact: Fact | None) -> str:
    """Say where a figure really belongs, as in “ 15 °C is London's.”"""
    if fact is None:
        return ""
    if scope.holds(fact.record):
        return f" {figure.written} is the “{shorten(fact.cell.field, 40)}”." if fact.cell.field else ""
    title = shorten(fact.record.title, 60)
    if not title:
        return ""
    return (
        f" {figure.written} is for {title}."
        if title[-1].isdigit() or title[-1] == "s"
        else f" {figure.written} is {title}'s."
    )
