"""The middleware around the whole app, outermost first."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from starlette.middleware import Middleware

from toolglass.server.accounts import AccountGate
from toolglass.server.local_only import LocalOnly
from toolglass.server.password import PasswordGate
from toolglass.server.visitors import VisitorCookie
from toolglass.settings import Settings

if TYPE_CHECKING:
    from toolglass.engine import Engine


def middleware(settings: Settings, engine: Callable[[], "Engine"]) -> list[Middleware]:
    cookie = Middleware(VisitorCookie)
    if settings.oidc_issuer:
        return [Middleware(AccountGate, settings, engine), cookie]
    if settings.password:
        return [cookie, Middleware(PasswordGate, settings.password.get_secret_value())]
    return [cookie] if settings.public_demo else [Middleware(LocalOnly), cookie]
