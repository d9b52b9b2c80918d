"""Which accounts may sign in, judged by what their OpenID Connect provider says about them."""

from collections.abc import Mapping
from typing import Any

# Microsoft Entra has no email_verified. Its optional claim xms_edov says that the address's domain is verified.
VERIFYING_CLAIMS = ("email_verified", "xms_edov")
NOT_LISTED = "This account may not use this Toolglass. Ask whoever runs it."
NOT_VERIFIED = "Your sign-in provider didn't confirm this account's email address. Tell whoever runs this Toolglass."

Claims = Mapping[str, Any]


class AccountRefused(Exception):
    """An account may not sign in. `message` is for the visitor, and `reason` for the operator's log."""

    def __init__(self, message: str, reason: str) -> None:
        super().__init__(message)
        self.message, self.reason = message, reason


class AllowList:
    """The addresses and domains in TOOLGLASS_OIDC_ALLOWED."""

    def __init__(self, setting: str) -> None:
        self._entries = setting.lower().replace(",", " ").split()

    @property
    def allows_everyone(self) -> bool:
        return "*" in self._entries

    def check(self, claims: Claims) -> None:
        """Raise AccountRefused unless the claims hold an address that is both listed and verified."""
        email = claims.get("email")
        if not (isinstance(email, str) and "@" in email):
            raise AccountRefused(NOT_VERIFIED, f"the provider gave no email address for the account {claims['sub']!r}")
        if email.lower() not in self._entries and f"@{email.lower().rpartition('@')[2]}" not in self._entries:
            raise AccountRefused(NOT_LISTED, f"{email!r} is not in TOOLGLASS_OIDC_ALLOWED")
        if not (verdicts := verdicts_in(claims)):
            raise AccountRefused(
                NOT_VERIFIED,
                f"the provider didn't say whether {email!r} is verified. It must send email_verified. "
                "On Microsoft Entra, add the optional claims email and xms_edov to the app's ID token",
            )
        for name, is_verified in verdicts.items():
            if not is_verified:
                raise AccountRefused(NOT_VERIFIED, f"the provider says that {email!r} is not verified ({name})")


def verdicts_in(claims: Claims) -> dict[str, bool]:
    """Return each claim that says whether the address is verified. Some providers write true as text."""
    return {name: claims[name] in (True, "true") for name in VERIFYING_CLAIMS if claims.get(name) is not None}
