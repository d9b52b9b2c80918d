"""The secret part of a link's address, for shared runs and published agents alike."""

import re
import secrets

TOKEN = re.compile(r"[\w-]{43}", re.ASCII)


def new_token() -> str:
    # It has no dash or underscore, which chat programs can take for punctuation or formatting.
    return secrets.token_urlsafe(32).replace("-", "a").replace("_", "b")
