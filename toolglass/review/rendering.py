"""Rendering the templates. They escape every value, and their pages load nothing from elsewhere."""

import hashlib
from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from toolglass.conversation.excerpt import Excerpt
from toolglass.markdown import as_html
from toolglass.marked_markdown import MarkedMarkdown
from toolglass.review.marks import MarkedAnswer
from toolglass.review.story import UNVERIFIED, Story, moment, story_alone
from toolglass.storage.remarks import VERDICTS, Remark, with_latest_verdicts
from toolglass.text import duration, well_formed

TEMPLATES = Path(__file__).with_name("templates")
POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; media-src data:; form-action 'self'"


def report(
    story: Story, remarks: Sequence[Remark], form: dict[str, str] | None = None, is_preview: bool = False
) -> str:
    """Render a run as an HTML page, with nothing from the rest of its conversation.

    With `form`, which holds what was typed and any problem, it is a share link's page.
    A preview has every part unfolded.
    """
    if not isinstance(story.log, Excerpt):
        story = story_alone(story.log, story.turn, story.check)
    steps = {None, *(scene.entry.key for scene in story.scenes)}
    shown = [remark for remark in with_latest_verdicts(remarks) if remark.step in steps]
    return page_from("report.html", story=story, remarks=shown, form=form, is_preview=is_preview)


def page_from(template: str, **given: Any) -> str:
    return well_formed(_environment().get_template(template).render(**given))


def part(name: str, *given: Any) -> str:
    """Render one macro of parts.html."""
    return well_formed(str(getattr(_environment().get_template("parts.html").module, name)(*given)))


def script_hash(script: str) -> str:
    """Return the hash by which a Content-Security-Policy allows one inline script."""
    return b64encode(hashlib.sha256(script.encode()).digest()).decode()


def marked_answer(story: Story, name: str = "run") -> MarkedAnswer:
    return MarkedAnswer(story.log, story.turn.answer, story.check, name)


@cache
def _environment() -> Any:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "marked": marked_answer,
        "formatted": as_html,
        "unformatted": lambda text: MarkedMarkdown(text).text_between(0, len(text)),
        "duration": duration,
        "moment": moment,
    }
    environment.globals |= {"POLICY": POLICY, "UNVERIFIED": UNVERIFIED, "VERDICTS": VERDICTS}
    return environment
