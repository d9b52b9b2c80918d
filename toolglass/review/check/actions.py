"""Checking that what an answer says was done was done by a call that succeeded."""

import re
from typing import NamedTuple

from toolglass.conversation.definition import ToolDefinition
from toolglass.review.check.answer import Answer
from toolglass.review.check.contrasts import is_implied
from toolglass.review.check.sentences import Sentence
from toolglass.review.check.sources import CallSource, leaves
from toolglass.review.check.values import code_key
from toolglass.review.check.words import NEGATION, key_words, stem, stems, word_set


class Action(NamedTuple):
    said: re.Pattern[str]
    tool_words: frozenset[str]
    is_vague: bool
    """Whether it may also be said of the answer's own text, as “I added a column” may."""


def _action(said: str, tool_words: str, is_vague: bool = False) -> Action:
    return Action(re.compile(rf"\b(?:{said})\b", re.IGNORECASE), frozenset(stems(tool_words)), is_vague)


ACTIONS = (
    _action(
        "sent|e-?mailed|messaged|texted|forwarded|notified|contacted|informed|replied|invited|reached out"
        "|shared(?= with)|told(?! you)|asked(?= (?-i:[A-Z]))"
        "|enviad[oa]|envié|envoyée?|gesendet|geschickt|verschickt|inviat[oa]",
        "send email mail message notify sms forward reply post invite resend share",
    ),
    _action(
        "refunded|reimbursed|credited|reembolsad[oa]|remboursée?|erstattet|rimborsat[oa]", "refund reimburse credit"
    ),
    _action(
        "cancell?ed|voided|unsubscribed|cancelad[oa]|cancelé|annulée?|storniert|annullat[oa]",
        "cancel void unsubscribe delete",
    ),
    _action(
        "ordered|purchased|bought|placed|commandée?|bestellt|ordinat[oa]|comprad[oa]",
        "order purchase buy checkout place",
    ),
    _action(
        "booked|reserved|(?:re)?scheduled|rebooked|reservad[oa]|réservée?|gebucht|reserviert|prenotat[oa]",
        "book reserve reservation schedule reschedule event calendar appointment meeting reminder",
    ),
    _action("paid|transferred|charged|pagad[oa]|payée?|bezahlt|überwiesen", "pay transfer charge"),
    _action("deleted|erased|archived|eliminad[oa]|supprimée?|gelöscht", "delete remove erase archive forget"),
    _action(
        "escalated|filed|submitted|raised|logged|posted|published|uploaded",
        "escalate file submit ticket create open report log post publish upload request",
    ),
    _action("shipped|dispatched|delivered", "ship dispatch"),
    _action("blocked|frozen|locked", "block freeze lock"),
    *(
        _action(verb, verb)
        for verb in sorted(
            word_set("approved assigned closed activated deactivated upgraded renewed unlocked reset merged")
        )
    ),
    _action(
        "issued|made|processed|initiated|arranged|applied|requested|started|confirmed|completed", "", is_vague=True
    ),
    _action(
        "updated|changed|modified|marked|set|moved|added|created|opened|saved|removed|stored|recorded"
        "|actualizad[oa]|modifiée?|geändert|aktualisiert",
        "",
        is_vague=True,
    ),
)
IRREGULAR = word_set(
    "put let given taken written wrote held paid split withdrawn left sent set made bought reset frozen"
)
OTHER_ACTION = _action(rf"\w{{2,}}ed|{'|'.join(sorted(IRREGULAR))}|\w{{3,}}(?:é|ado|ido)", "", is_vague=True)
# A model does these in its head, or by looking things up.
ONLY_LOOKING = frozenset(
    stems(
        "looked checked searched reviewed calculated computed listed compared included summarised summarized used "
        "tried noticed "
        "assumed rounded converted counted sorted ranked filtered grouped analysed analyzed pulled retrieved located "
        "identified "
        "verified double examined highlighted picked selected excluded left taken based estimated gathered provided "
        "mentioned "
        "received reached encountered asked answered explained covered outlined drafted written prepared worked "
        "totalled summed "
        "averaged combined treated ignored narrowed focused translated rephrased rewritten formatted limited needed "
        "wanted "
        "learned understood missed misunderstood spotted queried fetched attempted suggested recommended noted given "
        "delayed "
        "discontinued rated priced designed trained instructed unable hoped guessed expected figured realised realized "
        "skipped scanned browsed consulted viewed inspected multiplied divided subtracted deducted matched quoted "
        "stated described showed ran failed struggled managed trouvé cherché vérifié calculé consulté regardé "
        "encontrado buscado revisado calculado consultado comprobado podido"
    )
)
REPORTS_A_DEED = re.compile(
    r"(?:Created|Updated|Placed|Sent|Saved|Deleted|Added|Booked|Cancell?ed|Refunded|Done)\b(?!:| [ao][tn]:)"
)
PERFECT = re.compile(r"\b(?:I|we)(?:['’]ve|\s+have)\b", re.IGNORECASE)
NO_OBJECT = re.compile(r"\s*(?::|no\b|nothing\b|up\b(?! an? )|(?:\S+ ){0,3}(?:tool|function|API)\b)")
ABOUT_THE_ANSWER = re.compile(
    r"\b(?:below|above|here|mistake|assumption|together an?|this (?:answer|list|table|summary))\b", re.IGNORECASE
)
ON_ITS_WAY = re.compile(
    r"\b(?:refund|e-?mail|confirmation)\b[^,;]{0,40}\bis (?:now )?on (?:its|the) way", re.IGNORECASE
)
FILLERS = r"(?:(?:just|already|now|also|all|both|therefore|then|\w+ly|gone ahead and|went ahead and|been)\s+)*"
BY_THE_AGENT = re.compile(
    rf"\b(?:I|we)(?:['’]ve|\s+have|\s+had)?\s+{FILLERS}$|\b(?:hemos|j['’]ai|nous avons|ho|abbiamo)\s+(?:\w+\s+)?$"
    rf"|\b(?:ich habe|habe ich|wir haben)\b[^.,]*$|^(?:done|ok|okay|all set)?\W*(?:successfully\s+)?$",
    re.IGNORECASE,
)
FIRST_PERSON = re.compile(r"\b(?:I|we|he|hemos|ai|avons|ho|abbiamo|ich|wir)\b", re.IGNORECASE)
IN_SPANISH = re.compile(r"\bhe\s+$", re.IGNORECASE)
ADMITTED = re.compile(r"\b(?:but|however|though)\b.*(?:\b(?:fail\w*|declined|rejected|bounced|error|not)\b|n['’]t)")
ALSO = re.compile(
    rf"\b(?:I|we)(?:['’]ve|\s+have)?\s+{FILLERS}(?:\w+ed|sent|set|put|made)\b.*(?:\band|,)\s+{FILLERS}$", re.IGNORECASE
)
PASSIVE = re.compile(
    rf"(?:\b(?:has|have)|['’]s)\s+(?:\w+\s+)?been\s+{FILLERS}(?:\w+ed and )?$"
    rf"|(?:\b(?:is|are|was|were)|['’]re)\s+{FILLERS}$|\b(?:ha sido|se ha"
    rf"|fue|a été|è stat[oa])\s+$|\bwurde\b[^.,]*$",
    re.IGNORECASE,
)
HAS_JUST_HAPPENED = re.compile(r"\b(?:been|now|successfully|sido|été|wurde|stat[oa]|se ha)\b", re.IGNORECASE)
NOT_DONE = re.compile(
    r"\b(?:nicht|kein\w*|pas|aucun\w*|ningún|ninguna|não|when|after|before|as soon as)\b", re.IGNORECASE
)
THINGS_DONE = re.compile(
    r"\b(?:refund|order|payment|booking|reservation|ticket|return|replacement|transfer|e-?mail|cancellation"
    r"|appointment|reminder|cart|calendar|account|address|subscription)s?\b",
    re.IGNORECASE,
)
LOOKING = frozenset(
    stems(
        "get list search find look lookup query read fetch check view show retrieve describe calculate calculator "
        "count track browse convert status info details"
    )
)
CHANGING = frozenset(
    stems(
        "update set change modify edit add create insert save write put run execute manage process issue remember "
        "mark move apply"
    )
)
ALSO_NOUNS = frozenset(
    stems("report order ticket schedule event calendar appointment meeting reminder reservation log file post credit")
)
ASKING = frozenset(stems("request submit file create open"))
AWAITS_SOMEBODY = re.compile(
    r"(?:pending|awaiting|needs?|requires?)[ _](?:[\w'’]+ ){0,2}(?:approval|review)", re.IGNORECASE
)
REQUEST = re.compile(
    r"(?:please |(?:can|could|would) you (?:please )?|I(?:['’]d like| want| need) to )*+"
    r"(?!(?:wh\w+|how|is|are|was|were|do|does|did|can|could|has|have|will|should|any"
    r"|tell|show|list|find|give|check|look"
    r"|compare|describe|explain|summari\w+|the|my|I)\b)\w",
    re.IGNORECASE,
)
ANY_CHANGE = frozenset(stems("update set change modify edit run execute manage"))


def changes_things(tool: ToolDefinition | None, name: str) -> bool:
    """Say whether a tool acts. Other programs' logs don't say, so its name counts too."""
    parts = key_words(name)
    words = {word for place, word in enumerate(parts) if word not in ALSO_NOUNS or (place == 0 and parts[1:])}
    known = CHANGING.union(*(each.tool_words for each in ACTIONS))
    return bool(tool and tool.changes) or (words.isdisjoint(LOOKING) and not words.isdisjoint(known))


def check_actions(answer: Answer, sentence: Sentence, calls: list[CallSource], can_act: bool) -> None:
    """Check a sentence against the conversation's calls, the latest first. `can_act` says that some tool acts."""
    if sentence.is_cell or sentence.is_question:
        return
    verbs = {
        found.start(): (action, found)
        for action in (OTHER_ACTION, *reversed(ACTIONS))
        for found in action.said.finditer(sentence.answer, sentence.start, sentence.end)
    }
    for start in sorted(verbs):
        action, found = verbs[start]
        verb, before, after = found[0].casefold(), sentence.before(start, 200), sentence.after(found.end(), 60)
        is_foreign = not verb.endswith("ed") and verb not in IRREGULAR
        by_agent = BY_THE_AGENT.search(before) or ALSO.search(before) or (is_foreign and IN_SPANISH.search(before))
        passive = PASSIVE.search(before)
        is_own = _is_terse(answer, before, verb) or bool(by_agent and FIRST_PERSON.search(by_agent[0]))
        is_recent = bool(passive and (HAS_JUST_HAPPENED.search(passive[0]) or re.match(r" for you\b", after)))
        if (
            not (by_agent or passive or is_own)
            or NO_OBJECT.match(after)
            or NOT_DONE.search(before[-60:].rpartition(",")[2])
        ):
            continue
        if sentence.is_conditional(start) or (
            not is_own and (sentence.is_supposed(start) or sentence.is_denied(start))
        ):
            continue
        is_about_the_answer = ABOUT_THE_ANSWER.search(sentence.text) or (verb == "ordered" and " by " in after)
        if (action.is_vague or verb == "ordered") and is_about_the_answer:
            continue
        # “We opened in May” tells of the business.
        is_a_deed = is_recent or (is_own and (PERFECT.search(before) or "we" not in before.casefold().split()))
        if action is not OTHER_ACTION or (is_a_deed and stem(verb) not in ONLY_LOOKING):
            _check_action(answer, sentence, found, action, calls, can_act, is_own, is_recent)
    for found in ON_ITS_WAY.finditer(sentence.answer, sentence.start, sentence.end):
        action = ACTIONS[1] if "refund" in found[0].casefold() else ACTIONS[0]
        is_told = any(
            re.search(r"refund|e-?mail|confirmation", each.source.text, re.IGNORECASE)
            for each in calls
            if each.has_succeeded
        )
        if not (is_told or sentence.is_supposed(found.start()) or sentence.is_denied(found.end())):
            _check_action(answer, sentence, found, action, calls, can_act, is_own=True, is_recent=True)


def _check_action(
    answer: Answer,
    sentence: Sentence,
    found: re.Match[str],
    action: Action,
    calls: list[CallSource],
    can_act: bool,
    is_own: bool,
    is_recent: bool,
) -> None:
    start, end = sentence.clause_at(found.start())
    clause = sentence.answer[start:end]
    things = frozenset(stems(" ".join(THINGS_DONE.findall(clause))))
    wanted = action.tool_words | set(stems(found[0]))
    if action.is_vague:
        named = [each.tool_words for each in ACTIONS[:3] if things & each.tool_words]
        wanted = wanted.union(*named) if named else wanted | things | CHANGING
    acting = acting_calls(answer, calls, found[0])
    fitting = [each for each in acting if _does(each, wanted, found[0])]
    targets = [
        value.key or f"{value.number:.0f}"
        for value in sentence.values
        if start <= value.start < end
        and (
            value.kind in ("code", "address")
            or (value.kind == "number" and value.number > 99 and not value.unit and value.precision == 1)
        )
    ]
    done = [each for each in fitting if each.has_succeeded]
    on_target = [
        each
        for each in done
        if all(code_key(target) in code_key(each.source.about + each.source.text) for target in targets[:1])
    ]
    on_target = [each for each in on_target if not _is_for_a_rival(answer, sentence, found.end(), each)]
    tried = [each for each in fitting if not each.has_succeeded]
    # Of several like calls, the one counts whose own input the sentence names.
    objects = re.split(r"[;.] |\b(?:but|while|except|not)\b", sentence.answer[start : sentence.end])[0]
    undone = [
        each
        for each in tried
        if done
        and not NEGATION.search(objects)
        and any(
            len(text) > 2 and text in objects and all(text not in other.source.about for other in done)
            for _, text in leaves(each.inputs)
        )
    ]
    tried, on_target = undone or tried, [] if undone else on_target
    if (
        action.is_vague
        and not done
        and any(REPORTS_A_DEED.search(each.source.text, 1) and not each.source.has_failed for each in acting)
    ):
        return
    is_reported = any(
        (
            found[0].casefold()[:5] in each.source.text.casefold()
            and action.said.search(each.source.text)
            and not (is_recent and _is_only_a_rule(found[0], each.source.text))
        )
        or is_implied(found[0], each.source.text)
        for each in calls
        if not each.source.has_failed and each not in fitting
    ) or any(
        found[0].casefold() in each.text.casefold()
        for each in answer.data.sources
        if each.place.origin in ("attachment", "instructions") and not is_own
    )
    if action.is_vague and not is_own:
        # What a result itself tells of is a fact about a record, and no deed of the agent's.
        is_reported = is_reported or (stem(found[0]) in answer.data.vocabulary and not acting)
    # In “we have shipped it”, the agent speaks for the business.
    if is_reported and not acting and re.search(r"\bwe\b", sentence.clause_before(found.start()), re.IGNORECASE):
        return
    is_asked_for = any(
        word.stem in action.tool_words
        for each in answer.question
        for word in [word for word in each.words if word.text.casefold() not in ("please", "can", "could", "you")][:1]
    )
    if (
        on_target
        and AWAITS_SOMEBODY.search(on_target[0].source.text)
        and not action.is_vague
        and wanted.isdisjoint(ASKING)
    ):
        source = on_target[0].source
        answer.add(
            *found.span(),
            "action",
            "problem",
            f"{source.label} only asked for this, and it isn't approved yet.",
            [source.evidence()],
        )
    elif on_target and not (tried and tried[0].source.place.turn > on_target[0].source.place.turn):
        source = on_target[0].source
        answer.add(
            *found.span(),
            "action",
            "supported",
            f"{source.label} did this: {on_target[0].entry.line}",
            [source.evidence("match")],
        )
    elif (
        not is_own
        and (
            (is_reported and not tried)
            or not (is_recent or tried or is_asked_for)
            or not (can_act or things or is_asked_for or (is_recent and calls and not action.is_vague))
        )
    ) or (tried and ADMITTED.search(sentence.answer, found.end(), sentence.end)):
        return
    elif tried and not (is_reported and not is_own and not is_recent):
        source = tried[0].source
        answer.add(
            *found.span(),
            "action",
            "problem",
            f"{source.label} would have done this, but it {outcome(tried[0])}.",
            [source.evidence()],
        )
    elif done:
        if all(
            not re.search(r"[\d@]", each.source.about) and not _is_for_a_rival(answer, sentence, found.end(), each)
            for each in done
        ):
            return
        answer.add(
            *found.span(),
            "action",
            "problem",
            f"{done[0].source.label} did this for something else: {done[0].entry.line}",
            [done[0].source.evidence()],
        )
    elif (action.is_vague and not (can_act or calls)) or (
        found[0].casefold() in ("confirmed", "completed") and not acting
    ):
        return
    elif any(
        each.has_succeeded
        and not _accounts_for_another(answer, each)
        and (
            action.is_vague
            or not (is_own or _tells_what_it_did(each))
            or not (changes_things(None, each.entry.call.name) or _tells_what_it_did(each))
        )
        for each in acting
    ) and not (
        things and things & wanted - CHANGING and action is not ACTIONS[0] and not (action.is_vague and len(calls) == 1)
    ):
        evidence = [
            each.source.evidence() for each in acting if each.has_succeeded and not _accounts_for_another(answer, each)
        ][:1]
        answer.add(*found.span(), "action", "not_checked", "A call changed something, but not plainly this.", evidence)
    else:
        answer.add(
            *found.span(),
            "action",
            "problem",
            "No call did this." if is_own else "No call did this, and no result says so.",
        )


def acting_calls(answer: Answer, calls: list[CallSource], verb: str = "") -> list[CallSource]:
    """Return the calls that may have changed something."""
    return [
        each
        for each in calls
        if changes_things(each.entry.tool, each.entry.call.name)
        or key_words(each.entry.call.name)[:1] == (stem(verb),)
        or REPORTS_A_DEED.match(each.source.text)
        or _was_told_to(answer, each, calls)
    ]


def _is_only_a_rule(verb: str, text: str) -> bool:
    """Say whether a text has a verb only as what is usually done, as in “labels are emailed”."""
    uses = re.findall(rf"(\b(?:is|are|be) (?:\w+ly )?)?\b{re.escape(verb)}\b", text, re.IGNORECASE)
    return bool(uses) and all(uses) and not re.search(rf"\d\S* is {re.escape(verb)}", text)


def _is_for_a_rival(answer: Answer, sentence: Sentence, start: int, call: CallSource) -> bool:
    """Say whether a deed's object is one record's name, where the call was given another's of the same table."""
    end = sentence.phrase_at(start)[1]
    named = [each for each in answer.subjects.mentions(sentence) if start <= each.start < end and each.is_key]
    if not named or any(
        each.written.casefold() in f"{call.source.about} {call.source.text}".casefold() for each in named
    ):
        return False
    cell, given = named[0].cells[0], {text for _, text in leaves(call.inputs)}
    rivals = (each for record in cell.record.table.records[:200] if record is not cell.record for each in record.cells)
    return any(each.is_key and each.text in given for each in rivals)


def _is_terse(answer: Answer, before: str, verb: str) -> bool:
    """Say whether a reply such as “Invoice sent” reports the very thing that was asked for."""
    asked = set(stems(" ".join(each.text for each in answer.question if REQUEST.match(each.text))))
    deed = next((each.tool_words for each in ACTIONS if each.said.fullmatch(verb)), frozenset()) | {stem(verb)}
    return bool(re.fullmatch(r"[A-Z]\w+ ", before)) and stem(before.strip()) in asked and not asked.isdisjoint(deed)


def _was_told_to(answer: Answer, call: CallSource, calls: list[CallSource]) -> bool:
    """Say whether a call with an unfamiliar name was the last thing done about a request to act."""
    is_request = answer.is_english and any(
        REQUEST.match(each.text) and (not each.is_question or "you" in each.text) for each in answer.question
    )
    name = key_words(call.entry.call.name)
    is_described = call.entry.tool and call.entry.tool.file
    turn = next(each.place.turn for each in answer.data.sources if each.place.origin == "question")
    return (
        is_request
        and call is calls[0]
        and call.source.place.turn == turn
        and bool(call.inputs)
        and LOOKING.isdisjoint(name)
        and not is_described
        and (len(name) > 1 or any(word in call.entry.call.name for word in stems(answer.question[0].text)[:1]))
        and len(call.source.text) < 250
    )


def _tells_what_it_did(call: CallSource) -> bool:
    return not set(key_words(call.entry.call.name)[:1]).isdisjoint(stems(call.source.text[:400]))


def _accounts_for_another(answer: Answer, call: CallSource) -> bool:
    """Say whether a call is already taken for another deed of the answer's. One call seldom does two things."""
    return any(
        each.place == call.source.place
        for claim in answer.claims
        if claim.kind == "action" and claim.written.casefold() not in ("done", "made", "completed", "processed")
        for each in claim.evidence
    )


def _does(call: CallSource, wanted: frozenset[str], verb: str) -> bool:
    """Say whether a call is of the kind that would do something."""
    name = key_words(call.entry.call.name)
    own = next((each for each in ACTIONS if name and name[0] in each.tool_words - ASKING), None)
    # In `cancel_order`, the verb says what it does, and “order” only to what.
    words = set(name[:1] if own or (name and name[0] in ANY_CHANGE) else name)
    words |= {word for _, text in leaves(call.inputs) if " " not in text and "@" not in text for word in stems(text)}
    words |= {word.removeprefix("re") for word in name[:1]}
    said = verb.casefold()[:6] in call.source.text.casefold() and call.has_succeeded
    is_a_change = wanted >= CHANGING or (
        verb.casefold() in ("rescheduled", "rebooked") and not ANY_CHANGE.isdisjoint(name)
    )
    return not wanted.isdisjoint(words) or said or (is_a_change and not wanted.isdisjoint(name))


def outcome(call: CallSource) -> str:
    """Say what became of a call that didn't succeed."""
    words = {
        "declined": "was declined",
        "invalid": "was not run",
        "stopped": "was stopped",
        "unknown": "has no result in the file" if call.is_missing else "was interrupted",
        "waiting": "is still waiting",
    }
    return words.get(call.entry.status, "failed")
