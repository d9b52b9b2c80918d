"""Which account on this computer a loopback connection comes from, where the operating system tells."""

import os
import struct
import sys
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path

Address = Sequence[str | int]
"""A host and a port."""

SOCKET_TABLES = (Path("/proc/net/tcp"), Path("/proc/net/tcp6"))
ESTABLISHED = "01"
SYSTEM_ACCOUNTS = ("root", "NT AUTHORITY\\SYSTEM")


def is_another_account(client: Address, server: Address) -> bool:
    """Say whether a connection is known to come from an account other than this process's own and the system's."""
    ends = (_plain(client), _plain(server))
    if sys.platform == "linux":
        return _is_another_in_proc(ends)
    return _is_another_by_process(ends)


def _is_another_in_proc(ends: tuple[Address, Address]) -> bool:
    """Look in Linux's socket tables, which name each socket's owner. psutil sees only this account's processes."""
    owners = {"0", str(os.getuid()), os.environ.get("SUDO_UID")}
    port = f":{int(ends[0][1]):04X} "
    for table in SOCKET_TABLES:
        with suppress(OSError), table.open() as lines:
            for line in (each for each in lines if port in each):
                _, local, remote, state, _, _, _, owner, _, inode, *_ = line.split()
                if (_decoded(local), _decoded(remote)) == ends:
                    # A socket that was closed straight after its request is listed as root's. Nobody awaits an answer.
                    return owner not in owners or (inode == "0" and state != ESTABLISHED)
    return False


def _is_another_by_process(ends: tuple[Address, Address]) -> bool:
    import psutil

    with suppress(psutil.Error, OSError):
        for each in psutil.net_connections("tcp"):
            if each.pid and each.laddr and each.raddr and (_plain(each.laddr), _plain(each.raddr)) == ends:
                return psutil.Process(each.pid).username() not in (psutil.Process().username(), *SYSTEM_ACCOUNTS)
    return False


def _decoded(written: str) -> Address:
    """Read an address from a socket table, where it is hexadecimal words in the computer's own byte order."""
    host, _, port = written.partition(":")
    packed = b"".join(struct.pack("=I", int(host[at : at + 8], 16)) for at in range(0, len(host), 8))
    return _plain((str(ip_address(packed)), int(port, 16)))


def _plain(address: Address) -> Address:
    host = ip_address(address[0])
    return str(getattr(host, "ipv4_mapped", None) or host), address[1]
