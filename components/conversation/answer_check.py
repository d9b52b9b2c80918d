"""The answer check, as it is shown under an answer."""

from components.widgets.clicks import button_html
from components.widgets.safe_text import escaped, folded_html
from toolglass.conversation.log import Log
from toolglass.review.check.result import Check, Claim
from toolglass.review.check.sources import text_at
from toolglass.text import shorten

CONTEXT_CHARACTERS = 300


def check_html(check: Check, seq: int) -> str:
    """Render an answer's problems, and its summary with the claims that have evidence folded under it.

    Its buttons send the action “point”, with the turn's seq and the claim's index.
    """
    flags = "".join(f'<div class="tg-flag">{escaped(line)}</div>' for line in check.lines)
    buttons = "".join(
        button_html(
            f"<b>{escaped(shorten(each.written, 40))}</b> {escaped(each.reason)}", "point", f"{seq} {place}", "tg-pill"
        )
        for place, each in enumerate(check.claims)
        if each.evidence
    )
    return flags + (
        folded_html(check.summary, f'<div class="tg-pills">{buttons}</div>') if buttons and check.summary else ""
    )


def source_html(log: Log, claim: Claim) -> str:
    """Render the text around a claim's first evidence, with the value marked."""
    evidence = claim.evidence[0]
    text = text_at(log, evidence.place)
    start, end = (evidence.span.start, evidence.span.end) if evidence.span else (0, 0)
    before = ("… " if start > CONTEXT_CHARACTERS else "") + text[max(start - CONTEXT_CHARACTERS, 0) : start]
    after = text[end : end + CONTEXT_CHARACTERS] + (" …" if len(text) > end + CONTEXT_CHARACTERS else "")
    marked = f"<mark>{escaped(text[start:end])}</mark>" if end > start else ""
    return (
        f'<div class="tg-label">{escaped(claim.written)}: {escaped(claim.reason)}</div>'
        f'<div class="tg-text rv-quote" dir="auto">{escaped(before)}{marked}{escaped(after)}</div>'
    )
