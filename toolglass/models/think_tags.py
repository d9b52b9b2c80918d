"""Separating a model's answer from the reasoning that it writes between <think> tags."""

import re
from dataclasses import dataclass

OPENING = "<think>"
# A reply may also begin with Claude's, Gemini's or Magistral's tag.
CLOSING_OF = {OPENING: "</think>", "<thinking>": "</thinking>", "<thought>": "</thought>", "[THINK]": "[/THINK]"}
# After a space or a quotation mark, the tag is being talked about.
LONE_CLOSING = re.compile(r"""(?:^[ \t]*|(?<![ `"'“‘(]))</think>""", re.MULTILINE)
CODE_OR_BLOCK = re.compile(r"```.*?(?:```|\Z)|^<think>(?P<thought>.*?)(?:</think>\s*|\Z)", re.DOTALL | re.MULTILINE)


@dataclass
class LeadingThought:
    """Splits off the reasoning at the start of a reply while it streams. A tag may be spread over several chunks."""

    pending: str = ""
    closing: str = ""
    is_inside: bool = False
    was_closed: bool = False
    has_answer_begun: bool = False

    def add(self, piece: str) -> tuple[str, str]:
        """Return the reasoning and the answer that this piece settles."""
        if self.has_answer_begun:
            return "", piece
        self.pending += piece
        thought = ""
        while True:
            if self.is_inside:
                before, closing, after = self.pending.partition(self.closing)
                if not closing:
                    self.pending = before[-len(self.closing) :]
                    return thought + before[: -len(self.closing)], ""
                thought, self.pending, self.is_inside, self.was_closed = thought + before, after, False, True
            start = self.pending.lstrip()
            if opening := next(filter(start.startswith, CLOSING_OF), None):
                self.pending, self.closing, self.is_inside = start.removeprefix(opening), CLOSING_OF[opening], True
            elif any(opening.startswith(start) for opening in CLOSING_OF):
                return thought, ""
            else:
                answer = start if self.was_closed else self.pending
                self.pending, self.has_answer_begun = "", True
                return thought, answer

    def finish(self) -> tuple[str, str]:
        """Return what was held back. A block that was never closed is all reasoning."""
        pending, self.pending = self.pending, ""
        return (pending, "") if self.is_inside else ("", pending)


def split_later_thoughts(text: str, *, may_lack_opening: bool) -> tuple[list[str], str]:
    """Take reasoning out of a whole reply: blocks that begin a line, and whatever comes before a lone closing tag.

    Some chat templates write the opening tag themselves, so the reply has only the closing one.
    """
    if "think>" not in text:
        return [], text
    thoughts = []
    if may_lack_opening and (closing := LONE_CLOSING.search(text)):
        before = text[: closing.start()]
        # A form's reply may have copied the tag from its document.
        is_in_json = before.lstrip().startswith(("{", "[")) and len(re.findall(r'(?<!\\)"', before)) % 2
        if OPENING not in before and before.count("```") % 2 == 0 and not is_in_json:
            thoughts, text = [before], text[closing.end() :].lstrip()

    def take(found: re.Match[str]) -> str:
        if found["thought"] is None:
            return found[0]
        thoughts.append(found["thought"])
        return ""

    return thoughts, CODE_OR_BLOCK.sub(take, text)
