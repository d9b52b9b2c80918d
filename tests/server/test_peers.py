import socket
import sys

import pytest

from toolglass.server.peers import is_another_account


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux lists a socket that was closed")
def test_the_owner_passes_but_not_a_connection_that_hid_its_owner_by_closing():
    with socket.create_server(("127.0.0.1", 0)) as server, socket.create_connection(server.getsockname()) as client:
        accepted, address = server.accept()
        with accepted:
            assert not is_another_account(address, server.getsockname())
            client.close()
            assert is_another_account(address, server.getsockname())
