"""Getting ready to serve other computers: a password, and the address that they open."""

import os
import secrets
import socket
from ipaddress import IPv4Address

import psutil

from toolglass.refusal import Refusal
from toolglass.settings import Settings

EVERY_ADDRESS = "0.0.0.0"
USUAL_PORTS = range(8501, 8601)
PASSWORD_FILE = "host-password.txt"
# Without the letters and digits that are easily confused.
PASSWORD_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"
# Containers' and virtual machines' networks, which no colleague is on.
VIRTUAL_NETWORKS = ("docker", "br-", "veth", "virbr", "vmnet", "vboxnet", "bridge", "vethernet")


def prepare_to_host(settings: Settings, host: str, port: int) -> str:
    """Put whatever hosting still needs into the environment, and return what to tell the operator."""
    address = settings.public_url or f"http://{_network_address() if host == EVERY_ADDRESS else host}:{port}"
    os.environ["TOOLGLASS_PUBLIC_URL"] = address
    lines = [f"Address for others:  {address}"]
    if not settings.oidc_issuer:
        # A browser keeps its cookie, and so its visitor's work, for one address.
        lines.append(f"Address for you:     http://{own_address(host)}:{port}")
    if not settings.is_hosted:
        os.environ["TOOLGLASS_PASSWORD"] = password = _kept_password(settings)
        lines.append(f"Password:            {password}")
    elif settings.password and not settings.oidc_issuer:
        lines.append("Password:            the one in TOOLGLASS_PASSWORD")
    lines.append("\nLinks that you share or publish need no password.")
    if address.startswith("http:"):
        lines.append("The connection isn't encrypted, so use it only on a network that you trust.")
    return "\n".join(lines)


def own_address(host: str) -> str:
    """Return the address at which this computer reaches a server that listens on `host`."""
    return "127.0.0.1" if host == EVERY_ADDRESS else host


def free_port(host: str) -> int:
    for port in USUAL_PORTS:
        with socket.socket() as probe:
            if os.name != "nt":
                # As the server does, so that a port which it has just left counts as free.
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind((host, port))
            except OSError:
                continue
        return port
    raise Refusal(f"Toolglass can't listen on {host} at any usual port. Check --host, or choose a --port.")


def _kept_password(settings: Settings) -> str:
    """Return the password from the data folder, making one the first time, so that a restart signs nobody out."""
    file = settings.home / PASSWORD_FILE
    try:
        if not (file.is_file() and file.read_text("utf-8").strip()):
            settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            file.touch(0o600)
            groups = ("".join(secrets.choice(PASSWORD_LETTERS) for _ in range(4)) for _ in range(4))
            file.write_text("-".join(groups), "utf-8")
        return file.read_text("utf-8").strip()
    except (OSError, UnicodeError):
        raise Refusal(f"The password can't be kept in {file}. Set TOOLGLASS_PASSWORD instead.") from None


def _network_address() -> str:
    """Return this computer's address on its local network, or else its name."""
    cards = psutil.net_if_stats()
    found = [
        (name.lower().startswith(VIRTUAL_NETWORKS), not address.is_private, str(address))
        for name, listed in psutil.net_if_addrs().items()
        if name in cards and cards[name].isup
        for address in (IPv4Address(each.address) for each in listed if each.family == socket.AF_INET)
        if not (address.is_loopback or address.is_link_local)
    ]
    return min(found, key=lambda each: each[:2])[2] if found else socket.gethostname()
