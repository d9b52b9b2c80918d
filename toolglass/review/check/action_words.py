"""The verbs by which an answer reports an action, and the words in the names of tools that act."""

import re
from typing import NamedTuple

from toolglass.review.check.words import stems, word_set


class Action(NamedTuple):
    """One kind of action: how an answer says it, and the words of the tools that do it."""

    said: re.Pattern[str]
    tool_words: frozenset[str]
    is_vague: bool
    """Whether it may also be said of the answer's own text, as “I added a column” may."""


def _action(said: str, tool_words: str, is_vague: bool = False) -> Action:
    return Action(re.compile(rf"\b(?:{said})\b", re.IGNORECASE), frozenset(stems(tool_words)), is_vague)


SEND = _action(
    "sent|e-?mailed|messaged|texted|forwarded|notified|contacted|informed|replied|invited|reached out"
    "|shared(?= with)|told(?! you)|asked(?= (?-i:[A-Z]))"
    "|enviad[oa]|envié|envoyée?|gesendet|geschickt|verschickt|inviat[oa]",
    "send email mail message notify sms forward reply post invite resend share",
)
REFUND = _action(
    "refunded|reimbursed|credited|reembolsad[oa]|remboursée?|erstattet|rimborsat[oa]", "refund reimburse credit"
)
CANCEL = _action(
    "cancell?ed|voided|unsubscribed|cancelad[oa]|cancelé|annulée?|storniert|annullat[oa]",
    "cancel void unsubscribe delete",
)
ACTIONS = (
    SEND,
    REFUND,
    CANCEL,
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
        "tried noticed assumed rounded converted counted sorted ranked filtered grouped analysed analyzed pulled "
        "retrieved located identified verified double examined highlighted picked selected excluded left taken based "
        "estimated gathered provided mentioned received reached encountered asked answered explained covered outlined "
        "drafted written prepared worked totalled summed averaged combined treated ignored narrowed focused "
        "translated rephrased rewritten formatted limited needed wanted learned understood missed misunderstood "
        "spotted queried fetched attempted suggested recommended noted given delayed discontinued rated priced "
        "designed trained instructed unable hoped guessed expected figured realised realized skipped scanned browsed "
        "consulted viewed inspected multiplied divided subtracted deducted matched quoted stated described showed ran "
        "failed struggled managed trouvé cherché vérifié calculé consulté regardé encontrado buscado revisado "
        "calculado consultado comprobado podido"
    )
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
ANY_CHANGE = frozenset(stems("update set change modify edit run execute manage"))
