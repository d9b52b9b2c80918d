"""Which model answers a visitor: their own choice, else the server's, else the built-in one."""

from dataclasses import asdict, dataclass, replace
from typing import Literal, cast

import httpx2

from toolglass.addresses import Guard
from toolglass.models import keys
from toolglass.models.budget import Budget
from toolglass.models.builtin.model import BuiltinModel
from toolglass.models.client import Client
from toolglass.models.endpoint import Endpoint
from toolglass.models.model import Model, identity
from toolglass.models.profiles import Effort
from toolglass.models.providers import OPENAI, provider_at
from toolglass.models.remote import RemoteModel
from toolglass.refusal import Refusal
from toolglass.settings import Settings
from toolglass.storage.store import COMMAND_LINE_VISITOR, Store

DEFAULT_MODEL = "gpt-5.4-mini"
MAX_SETTING_LENGTH = 8_000
FOR_THE_OPERATOR = "the server's .env file or environment"
FOR_A_VISITOR = "the server's own settings, or tell whoever runs this Toolglass"

Source = Literal["builtin", "server", "own"]


@dataclass(frozen=True)
class Choice:
    """A visitor's choice of model, as it is stored. Their key is never part of it."""

    source: Source
    address: str = OPENAI.address
    model: str = DEFAULT_MODEL
    has_key: bool = False
    is_remembered: bool = False


class KeyIsGone(Refusal):
    def __init__(self) -> None:
        super().__init__("Toolglass no longer has your key. Enter it again, and nothing is lost.")


class Models:
    """Gives each visitor their model, and owns every key and cache that models need."""

    def __init__(self, settings: Settings, guard: Guard) -> None:
        self.client = Client()
        self.builtin = BuiltinModel(settings.builtin_model, self.client)
        self._settings, self._guard, self._keys = settings, guard, keys.Keys()

    @property
    def server_model_name(self) -> str | None:
        settings = self._settings
        return settings.model or (DEFAULT_MODEL if settings.api_key or settings.base_url else None)

    def choice(self, store: Store, wanted: str = "") -> Choice:
        """Return the visitor's choice. An agent can override it: `wanted` is a source, or “own:” and a model's name."""
        saved, (source, _, name) = store.preference("model"), wanted.partition(":")
        choice = Choice(**saved) if saved else Choice("server" if self.server_model_name else "builtin")
        return replace(choice, source=cast(Source, source), model=name or choice.model) if source else choice

    def choose(self, store: Store, source: Source) -> None:
        store.set_preference("model", asdict(replace(self.choice(store), source=source)))

    def connect(self, store: Store, endpoint: Endpoint, *, is_remembered: bool = False) -> None:
        """Make `endpoint` the visitor's own model."""
        self._forget_remembered(store)
        if is_remembered := is_remembered and bool(endpoint.key) and not self._settings.is_hosted:
            keys.remember(store.visitor, endpoint.address, endpoint.key)
        self._keys.hold(store.visitor, endpoint.address, endpoint.key)
        store.set_preference(
            "model", asdict(Choice("own", endpoint.address, endpoint.model, bool(endpoint.key), is_remembered))
        )

    def remembered_in(self, store: Store) -> str | None:
        """Describe where the visitor's key is saved on this computer, or return None if it isn't."""
        choice = self.choice(store)
        return keys.place_of(store.visitor, choice.address) if choice.is_remembered else None

    def set_remembered(self, store: Store, is_remembered: bool) -> None:
        """Save the visitor's present key on this computer, or remove it from there. It stays in memory."""
        choice = self.choice(store)
        key = self._key(store, choice.address)
        if is_remembered := is_remembered and bool(key) and not self._settings.is_hosted:
            keys.remember(store.visitor, choice.address, key)
        else:
            self._forget_remembered(store)
            if place := self.remembered_in(store):
                raise Refusal(f"The key couldn't be removed from {place}. Unlock that, and try again.")
        store.set_preference("model", asdict(replace(choice, is_remembered=is_remembered)))

    def enter_key(self, store: Store, key: str) -> None:
        choice = self.choice(store)
        self._keys.hold(store.visitor, choice.address, self.own_endpoint(store, choice.address, choice.model, key).key)

    def forget_keys(self, store: Store) -> None:
        self._forget_remembered(store)
        self._keys.drop_all_of(store.visitor)

    def forget(self, store: Store) -> None:
        """Drop a visitor's keys, and every cache that may hold their keys or their text."""
        self.forget_keys(store)
        self.client.clear()
        self.builtin.forget_plans()

    def holds_key(self, store: Store, address: str) -> bool:
        return bool(self._key(store, address))

    def own_endpoint(self, store: Store, address: str, model: str, key: str, where_set: str = "Settings") -> Endpoint:
        """Check what the visitor typed. With no key, the one that they gave for this very address is used."""
        endpoint = _checked(Endpoint(address, model, key, where_set=where_set))
        key, provider = endpoint.key or self._key(store, endpoint.address), provider_at(endpoint.address)
        if not key and provider.keys_at:
            raise Refusal(f"{provider.title} needs a key. Enter yours in {where_set}.")
        return replace(
            endpoint, key=key, guard=self._guard if self._settings.is_hosted and not provider.is_fixed else None
        )

    def budget(self, store: Store) -> Budget | None:
        settings = self._settings
        is_limited = settings.is_hosted and store.visitor != COMMAND_LINE_VISITOR
        return Budget(store, settings.visitor_daily_tokens, settings.daily_tokens) if is_limited else None

    def model(self, store: Store, wanted: str = "") -> Model:
        choice, settings = self.choice(store, wanted), self._settings
        if choice.source == "builtin":
            return self.builtin
        if choice.source == "server":
            model = self.remote(store, self._server_endpoint())
            effort = model.effort or settings.effort
            return replace(model, stated_context=settings.context_tokens, budget=self.budget(store), effort=effort)
        if choice.has_key and not self.holds_key(store, choice.address):
            raise KeyIsGone
        return self.remote(store, self.own_endpoint(store, choice.address, choice.model, ""))

    def remote(self, store: Store, endpoint: Endpoint) -> RemoteModel:
        """Return the model at `endpoint`, with the effort that the visitor chose for it."""
        endpoint = replace(endpoint, reply_seconds=self._settings.reply_seconds)
        model = RemoteModel(endpoint, self._settings.concurrency, client=self.client)
        return replace(model, effort=self.chosen_effort(store, model))

    def chosen_effort(self, store: Store, model: Model) -> Effort | None:
        return cast(Effort | None, (store.preference("efforts") or {}).get(identity(model)))

    def choose_effort(self, store: Store, model: Model, effort: Effort | None) -> None:
        """Set how hard a model thinks for this visitor. None leaves it to the server's setting, or to the model."""
        efforts = (store.preference("efforts") or {}) | {identity(model): effort}
        store.set_preference("efforts", {name: each for name, each in efforts.items() if each})

    def _key(self, store: Store, address: str) -> str:
        return self._keys.get(store.visitor, address, is_remembered=self.choice(store).is_remembered)

    def _forget_remembered(self, store: Store) -> None:
        if (choice := self.choice(store)).is_remembered:
            keys.forget(store.visitor, choice.address)

    def _server_endpoint(self) -> Endpoint:
        settings = self._settings
        if self.server_model_name is None:
            raise Refusal("This server no longer has a model of its own. Choose another in Settings.")
        if not (settings.api_key or settings.base_url):
            raise Refusal("TOOLGLASS_MODEL is set, but OPENAI_API_KEY and OPENAI_BASE_URL are not. Set one in .env.")
        key = settings.api_key.get_secret_value() if settings.api_key else ""
        where_set = FOR_A_VISITOR if settings.is_hosted else FOR_THE_OPERATOR
        return _checked(Endpoint(settings.base_url or OPENAI.address, self.server_model_name, key, where_set=where_set))


def _checked(endpoint: Endpoint) -> Endpoint:
    address = endpoint.address.strip().rstrip("/").removesuffix("/chat/completions").removesuffix("/responses")
    model, key = endpoint.model.strip(), endpoint.key.strip()
    if max(len(address), len(model), len(key)) > MAX_SETTING_LENGTH:
        raise Refusal(
            f"The address, name or key is over {MAX_SETTING_LENGTH:,} characters. Check {endpoint.where_set}."
        )
    try:
        url = httpx2.URL(address)
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.host or url.userinfo or url.query or (url.port or 0) > 65535:
        raise Refusal(
            f"The address should look like {OPENAI.address} or http://localhost:11434/v1. "
            f"Check it in {endpoint.where_set}."
        )
    if not model:
        raise Refusal(f"The model has no name. Enter one in {endpoint.where_set}.")
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise Refusal(f"The key holds a space or an unusual character. Copy it again into {endpoint.where_set}.")
    return replace(endpoint, address=address, model=model, key=key)
