"""Facts about a public GitHub repository."""

import re
from typing import Annotated, Any

from pydantic import BaseModel

from toolglass.refusal import Refusal
from toolglass.text import shorten
from toolglass.tools.caller import caller
from toolglass.tools.function import tool
from toolglass.tools.tool import Tool
from toolglass.tools.web import Service

SERVICE = Service("github", "GitHub", "https://api.github.com")
NAME = re.compile(
    r"(?:(?:https?://)?(?:www\.)?github\.com/)?([\w-]+/(?!\.+(?:/|$))[\w.-]+?)(?:\.git)?(?:/.*)?", re.ASCII
)


class Licence(BaseModel):
    name: str


class Repository(BaseModel):
    full_name: str
    html_url: str
    description: str | None = None
    language: str | None = None
    license: Licence | None = None
    stargazers_count: int
    forks_count: int
    open_issues_count: int
    pushed_at: str | None = None
    archived: bool = False


@tool
async def get_repository(repository: Annotated[str, "As owner/name"]) -> tuple[str, list[dict[str, Any]]]:
    """Get a public GitHub repository's stars, forks, language, licence and last change."""
    name = _name_in(repository)
    answer = await caller().web.request(SERVICE, f"/repos/{name}", headers={"Accept": "application/vnd.github+json"})
    if answer.status == 404:
        raise Refusal(f"GitHub has no public repository {name}.")
    found = answer.read(Repository)
    facts = {
        "Repository": f"{found.full_name} (archived)" if found.archived else found.full_name,
        "Description": found.description,
        "Stars": f"{found.stargazers_count:,}",
        "Forks": f"{found.forks_count:,}",
        "Open issues and pull requests": f"{found.open_issues_count:,}",
        "Language": found.language,
        "Licence": found.license and found.license.name,
        "Last change": found.pushed_at and found.pushed_at[:10],
        "Address": found.html_url,
    }
    rows = [{"Fact": fact, "Value": value} for fact, value in facts.items() if value]
    return "\n".join(f"{row['Fact']}: {row['Value']}" for row in rows), rows


def _name_in(text: str) -> str:
    found = NAME.fullmatch(text.strip()) if len(text) < 500 else None
    if not found:
        raise Refusal(f"“{shorten(text, 60)}” isn't a repository's name, which looks like owner/name")
    return found[1]


GITHUB = Tool(
    get_repository,
    "GitHub repository",
    lambda _, __, rows: f"Looked up {rows[0]['Value']} on GitHub",
    toolkit="Research",
    examples=("Is the repo psf/black still maintained?",),
    sends_to="GitHub",
    service_note="It allows 60 requests an hour.",
    check=lambda given: _name_in(given["repository"]),
)
