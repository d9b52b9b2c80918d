"""Keeping a web API's secret out of the log. Some services repeat the request in their reply."""

import json
import re
from collections.abc import Iterable
from urllib.parse import quote

MARK = "[secret]"
# A secret of this length doesn't turn up in other text by chance.
DISTINCTIVE_LENGTH = 12
USUAL_NAMES = ("key", "token", "secret", "password", "bearer")


def redacted(text: str, secret: str, names: Iterable[str], is_error: bool) -> str:
    """Replace the secret where a reply repeats it. `names` are what stands before it in the request.

    A short secret is never replaced inside a word or a number. One that is itself a plain word or number could be the
    result's own data, so it is replaced only in an error, or after a name for it.
    """
    after_name = "|".join(re.escape(name) for name in (*names, *USUAL_NAMES) if name)
    for part in filter(None, dict.fromkeys((secret, secret.rpartition(" ")[2]))):
        spellings = (part, quote(part, safe=""), json.dumps(part)[1:-1], part.replace("/", "\\/"))
        pattern = "|".join(map(re.escape, spellings))
        if len(part) >= DISTINCTIVE_LENGTH:
            text = re.sub(pattern, MARK, text)
            continue
        is_plain = (part.isalpha() or part.isdecimal()) and not is_error
        before = rf"(?i:{after_name})(?:%[0-9A-Fa-f]{{2}}|\W){{1,6}}" if is_plain else r"(?<!\w)(?<!\d\.)|%[0-9A-F]{2}"
        text = re.sub(rf"({before})(?:{pattern})(?!\w|\.\d)", rf"\g<1>{MARK}", text)
    return text
