"""The kinds of conversation."""

from enum import StrEnum


class ConversationKind(StrEnum):
    """What a row of the `conversations` table is. The values are stored."""

    PLAYGROUND = "playground"
    CHAT = "chat"
    GUEST = "guest"
    """A guest's conversation with a published agent. Its parent is the link."""
    ASIDE = "aside"
    """A question that was asked again without memory. It is shown and deleted with its parent."""
    OPINION = "opinion"
    """A model's second opinion on one answer. It is shown and deleted with its parent."""
    IMPORTED = "imported"
    """It came from a file, and is only ever shown."""
    EXTRACT = "extract"
    """A batch. It has no steps of its own."""
    RECORD = "record"
    """The steps of one record of a job."""
    TEST = "test"
    """A run of tests. It has no steps of its own, and its parent is its set of questions."""
    TEST_RECORD = "test_record"
    """The steps of one question of a run of tests."""
    FORM_TEST = "form_test"
    """A batch that fills confirmed records again. Its parent is its form."""
    SUGGESTION = "suggestion"
    """A model's suggestion of fields for a form."""
    TRIAL = "trial"
    """A tool that was run by hand. It is never stored."""
    RECORDING = "recording"
    """A run that comes with Toolglass. It is never stored."""


# These belong to a turn of their parent, and aren't listed.
ATTACHED_KINDS = (ConversationKind.ASIDE, ConversationKind.OPINION)


# These are reached through their job, and deleted with it.
RECORD_KINDS = (ConversationKind.RECORD, ConversationKind.TEST_RECORD)
