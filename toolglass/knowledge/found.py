"""What a search of documents found: the tool's artifact, and the text that a model is sent."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ValidationError

from toolglass.knowledge.passages import HEADING_SEPARATOR, size_of, unwrapped

NOTHING_FOUND = "The documents have nothing on this. Tell the user that the documents don't say."
IF_UNANSWERED = "If no result answers the question, say that the documents don't say."


class FoundPassage(BaseModel):
    document: str
    """The document's name."""
    document_id: str
    version: str
    heading: str = ""
    page: int | None = None
    start: int
    end: int
    """`text` is the document's text from `start` to `end`."""
    text: str
    lead: str = ""
    """The header of the table, or the opening of the list, that it continues."""
    is_sample: bool = False

    @property
    def flowing_text(self) -> str:
        """The text without the line breaks of its page. It has the same length."""
        return unwrapped(self.text)

    @property
    def place(self) -> str:
        """Where it stands, such as “policy.pdf, Refunds, page 3”."""
        return ", ".join(filter(None, [self.document, self.heading, f"page {self.page}" if self.page else ""]))


class FoundPassages(BaseModel):
    type: Literal["passages"] = "passages"
    passages: list[FoundPassage]
    """The best comes first. They are exactly those that the model was sent."""
    documents: int
    """How many documents were searched."""
    by_meaning: bool
    """False if the search was by words alone."""

    def within(self, size: int, fewest: int) -> Self:
        """Keep the best few passages, and each other one for which there is room in `size` letters of English."""
        kept = self.passages[:fewest]
        for passage in self.passages[fewest:]:
            if sum(size_of(each.lead + each.text) for each in (*kept, passage)) <= size:
                kept.append(passage)
        return self.model_copy(update={"passages": kept})

    @property
    def for_the_model(self) -> str:
        """The passages in few words. A document is named only among several, and no heading or lead is said twice."""
        parts, said, said_above = list[str](), "", ""
        for passage in self.passages:
            names = [passage.document if self.documents > 1 else "", passage.heading]
            label = ", ".join(filter(None, [*names, f"page {passage.page}" if passage.page else ""]))
            is_same_place = bool(parts) and label == said
            lead = "" if is_same_place and passage.lead in parts[-1] else passage.lead
            above, _, own = label.partition(HEADING_SEPARATOR)
            short = f"…{HEADING_SEPARATOR}{own}" if own and above == said_above else label
            heading = f"[{short}]" if label and not is_same_place else ""
            parts.append("\n".join(filter(None, [heading, lead, passage.flowing_text])))
            said, said_above = label, above if own else ""
        return "\n\n".join([*parts, IF_UNANSWERED]) if parts else NOTHING_FOUND


def passages_of(artifact: Any) -> FoundPassages | None:
    """Return an artifact as found passages, or None if it is something else."""
    if not (isinstance(artifact, dict) and artifact.get("type") == "passages"):
        return None
    try:
        return FoundPassages.model_validate(artifact)
    except ValidationError:
        # An imported run's artifact can hold anything.
        return None
