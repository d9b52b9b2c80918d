"""The tables as they stand after the newest migration."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Enum,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
)

from toolglass.storage.kinds import ConversationKind

metadata = MetaData()
_CONVERSATION_KIND = Enum(
    ConversationKind, native_enum=False, length=16, values_callable=lambda kinds: [kind.value for kind in kinds]
)


def _conversation_key() -> Column[str]:
    return Column("conversation", String(32), ForeignKey("conversations.id", ondelete="CASCADE"), primary_key=True)


conversations = Table(
    "conversations",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("visitor", String(64), nullable=False),
    Column("kind", _CONVERSATION_KIND, nullable=False),
    Column("title", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("updated_at", Double, nullable=False),
    Column("parent", String(32)),
    Column("parent_seq", Integer),
    Column("fork_number", Integer),
    Column("asker", String(64)),
    Index("conversations_by_parent", "parent"),
    Index("conversations_by_visitor", "visitor", "kind", "updated_at"),
)

steps = Table(
    "steps",
    metadata,
    _conversation_key(),
    Column("seq", Integer, primary_key=True, autoincrement=False),
    Column("kind", String(32), nullable=False),
    Column("payload", Text, nullable=False),
)

# Blobs belong to one conversation, so deleting it needs no count of who else uses them.
blobs = Table(
    "blobs",
    metadata,
    _conversation_key(),
    Column("digest", String(64), primary_key=True),
    Column("content", Text, nullable=False),
)

runs = Table(
    "runs",
    metadata,
    _conversation_key(),
    Column("owner", String(32), nullable=False),
    Column("heartbeat", Double, nullable=False),
    Column("stop", Boolean, nullable=False),
)

preferences = Table(
    "preferences",
    metadata,
    Column("visitor", String(64), primary_key=True),
    Column("name", String(32), primary_key=True),
    Column("payload", Text, nullable=False),
    Column("changed_at", Double, nullable=False, server_default="0"),
)

# A batch is listed, and leased, as a conversation without steps. Each of its records has a conversation of its own.
batches = Table(
    "batches",
    metadata,
    _conversation_key(),
    Column("definition", Text, nullable=False),
    Column("model", Text, nullable=False),
    Column("problem", Text),
    Column("revision", Integer, nullable=False),
)

records = Table(
    "records",
    metadata,
    _conversation_key(),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("status", String(16), nullable=False),
    Column("revision", Integer, nullable=False),
    Column("log", String(32)),
    Column("origin", Text, nullable=False),
    Column("outcome", Text),
    Column("review", Text),
    Column("text", Text, nullable=False),
    Index("records_by_status", "status", "conversation"),
    Index("records_by_revision", "conversation", "revision"),
)

files = Table(
    "files",
    metadata,
    _conversation_key(),
    Column("digest", String(64), primary_key=True),
    Column("content", LargeBinary, nullable=False),
)

forms = Table(
    "forms",
    metadata,
    Column("visitor", String(64), primary_key=True),
    Column("id", String(32), primary_key=True),
    Column("payload", Text, nullable=False),
    Column("changed_at", Double, nullable=False, server_default="0"),
)

# Steps are escaped JSON, which no database can search in any letter case. The title's words have the seq -1.
words = Table(
    "words",
    metadata,
    _conversation_key(),
    Column("seq", Integer, primary_key=True, autoincrement=False),
    Column("words", Text, nullable=False),
)

facts = Table(
    "facts",
    metadata,
    Column("visitor", String(64), primary_key=True),
    Column("key", String(64), primary_key=True),
    Column("payload", Text, nullable=False),
    Column("saved_at", Double, nullable=False),
)

# A visitor's items, such as agents, tools and documents. `VisitorItems` lists the kinds.
belongings = Table(
    "belongings",
    metadata,
    Column("visitor", String(64), primary_key=True),
    Column("kind", String(16), primary_key=True),
    Column("id", String(64), primary_key=True),
    Column("payload", Text, nullable=False),
    Column("saved_at", Double, nullable=False),
    Column("content", LargeBinary),
    Column("changed_at", Double, nullable=False, server_default="0"),
)

# Comments and verdicts, on the turn that begins at `seq`.
remarks = Table(
    "remarks",
    metadata,
    _conversation_key(),
    Column("id", String(32), primary_key=True),
    Column("seq", Integer, nullable=False),
    Column("payload", Text, nullable=False),
)

shares = Table(
    "shares",
    metadata,
    _conversation_key(),
    Column("seq", Integer, primary_key=True, autoincrement=False),
    Column("steps", Integer, nullable=False),
    Column("token", String(64), nullable=False, unique=True),
)

# Published agents. A revoked link has no token, and stays for its guests' conversations.
agent_links = Table(
    "agent_links",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("visitor", String(64), nullable=False),
    Column("token", String(64), unique=True),
    Column("payload", Text, nullable=False),
    Column("token_budget", BigInteger, nullable=False),
    Column("questions_a_minute", Integer, nullable=False),
    Column("ends_at", Double, nullable=False),
    Column("tokens_used", BigInteger, nullable=False),
    Column("created_at", Double, nullable=False),
    Index("agent_links_by_visitor", "visitor"),
)

# The Review page's summaries of a conversation's runs. They can always be worked out again.
digests = Table("digests", metadata, _conversation_key(), Column("payload", Text, nullable=False))

# The answer check of the turn that begins at `seq` and has this many `steps`. It can always be worked out again.
checks = Table(
    "checks",
    metadata,
    _conversation_key(),
    Column("seq", Integer, primary_key=True, autoincrement=False),
    Column("steps", Integer, nullable=False),
    Column("version", Integer, nullable=False),
    Column("payload", Text, nullable=False),
)

spending = Table(
    "spending",
    metadata,
    Column("day", String(10), primary_key=True),
    Column("visitor", String(64), primary_key=True),
    Column("tokens", BigInteger, nullable=False),
)
