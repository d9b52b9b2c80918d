"""Turning a question into a query.

Small talk and follow-ups are recognised by their words. A wrong guess only costs a needless or a wider search.
"""

import re

from toolglass.knowledge.words import UNSPACED_LETTER, words_of

SMALL_TALK = re.compile(
    r"""(?:(?:
    hi|hello|hey|hiya|there|good|morning|afternoon|evening|night|bye|goodbye|see\ you|cheers|ok|okay|great|perfect|cool
    |nice|got\ it|i\ see|sorry|thanks|thank\ you|thx|many|a\ lot|(?:so|very)\ much|again|for\ (?:your|the)\ help
    |that\ (?:s|is)\ (?:all|it)|that\ helps|have\ a|day|how\ are\ you|today|who\ are\ you|what\ can\ (?:you\ do|i\ ask)
    |hallo|guten|morgen|tag|abend|danke|vielen\ dank|schon|tschuss|bonjour|bonsoir|salut|merci|beaucoup|au\ revoir
    |hola|buenos\ dias|buenas|tardes|muchas|gracias|adios|ciao|buongiorno|grazie|ola|obrigad[oa]|bedankt|namaste
    |привет|здравствуите|спасибо|你好|您好|谢谢|謝謝|再见|こんにちは|ありがとう|ありがとうございます|안녕하세요|감사합니다
    |नमस्ते|धन्यवाद|مرحبا|شكرا
    )\ )*""",
    re.VERBOSE,
)
GOING_ON = re.compile(
    r"(?:ok |okay )?(?:and|but|or|so|also|even|then|what about|how about|what if"
    r"|und|aber|et|mais|y|pero|e|а|и) |那|还有|では"
)
POINTING_BACK = frozenset(words_of("it its that they them their those these this one ones then there same instead"))
MAX_WORDS_THAT_POINT_BACK = 12
# So few words seldom say what they are about, in any language.
FEW_WORDS = 4
ABOUT, MAX_VALUES = "\nAbout: ", 20


def query_about(question: str, about: str) -> str:
    """Return a query for a question about a thing, whose values `about` lists with commas."""
    return f"{question}{ABOUT}{about}" if about else question


def split_query(query: str) -> tuple[str, list[str]]:
    """Return a query's question, and the values of the thing that it is about."""
    question, _, about = query.strip().partition(ABOUT)
    return question, about.split(", ", MAX_VALUES) if about else []


def is_small_talk(text: str) -> bool:
    """Say whether a message has nothing but greetings, thanks and the like."""
    return bool(SMALL_TALK.fullmatch("".join(f"{word} " for word in words_of(text))))


def is_follow_up(text: str) -> bool:
    """Say whether a question may need the one before it to be understood."""
    words = words_of(text)
    count = sum(len(word) / 2 if UNSPACED_LETTER.match(word) else 1 for word in words)
    points_back = count <= MAX_WORDS_THAT_POINT_BACK and not POINTING_BACK.isdisjoint(words)
    return count <= FEW_WORDS or points_back or bool(GOING_ON.match(" ".join(words)))
