"""Proxies and certificates, for models and for tools. Every proxy and server here is the test's own, on loopback."""

import os
import select
import socket
import ssl
import threading
from datetime import UTC, datetime, timedelta
from socketserver import BaseRequestHandler, ThreadingTCPServer

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.scripted_server import says
from tests.support import ask, try_tool
from toolglass.addresses import certificates
from toolglass.settings import load_settings

HOST = "inside.test"


class Socks(ThreadingTCPServer):
    """A SOCKS5 proxy that notes where it is asked to go, and always goes to the one server that it was given."""

    daemon_threads = True

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), _Tunnel)
        self.target, self.asked = target, []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


class _Tunnel(BaseRequestHandler):
    def handle(self):
        client = self.request
        client.recv(64)
        client.sendall(b"\5\0")
        asked = client.recv(512)
        self.server.asked.append(socket.inet_ntoa(asked[4:8]) if asked[3] == 1 else asked[5:-2].decode())
        with socket.create_connection(self.server.target.server_address) as target:
            client.sendall(b"\5\0\0\1" + bytes(6))
            while data := (source := select.select([client, target], [], [])[0][0]).recv(65536):
                (target if source is client else client).sendall(data)


@pytest.fixture(autouse=True)
def _no_network_settings_from_outside(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith("SSL_CERT_"):
            monkeypatch.delenv(name)
    certificates.cache_clear()
    yield
    certificates.cache_clear()


@pytest.fixture
def proxy(server, monkeypatch, tmp_path):
    with Socks(server) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"socks://127.0.0.1:{proxy.server_address[1]}")
        monkeypatch.chdir(tmp_path)
        load_settings()
        yield proxy
        proxy.shutdown()


def serve_with_tls(folder, *servers):
    """Returns the file of the servers' self-signed certificate."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string(f"CN={HOST}")
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(HOST)]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, file = serialization.Encoding.PEM, folder / "certificate.pem"
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    file.write_bytes(certificate.public_bytes(pem) + secret)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file)
    for server in servers:
        server.get_request = lambda server=server: (context.wrap_socket(server.socket.accept()[0], True), ("", 0))
    return file


def test_models_and_tools_go_through_a_socks_proxy_and_name_an_untrusted_certificate(
    make, server, site, proxy, tmp_path, monkeypatch
):
    file = serve_with_tls(tmp_path, server, site)
    server.otherwise, site.pages["*"] = says("Through"), "Inside"

    async def resolve(_):
        return ["127.0.0.1"]

    def outcomes():
        certificates.cache_clear()
        engine, store = make(OPENAI_BASE_URL=f"https://{HOST}/v1", model="scripted", allowed_hosts=HOST)
        engine.services.web.guard.resolve, proxy.target = resolve, server
        turn = ask(engine, store).turns[0]
        proxy.target = site
        page, _ = try_tool(engine, store, "read_web_page", address=f"https://{HOST}:{site.server_port}")
        return turn.answer or turn.last.message, page.content

    for message in outcomes():
        assert f"The certificate of {HOST} isn't trusted" in message
        assert "SSL_CERT_FILE" in message
    monkeypatch.setenv("SSL_CERT_FILE", str(file))
    assert outcomes() == ("Through", "Inside")
    # A chosen address goes to the proxy as the number that the guard checked.
    assert proxy.asked[-2:] == [HOST, "127.0.0.1"]
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "missing.pem"))
    assert all("SSL_CERT_FILE doesn't name" in message for message in outcomes())


def test_a_server_on_this_computer_needs_no_proxy(engine, store, server, proxy):
    server.will(says("Direct"))
    assert (ask(engine, store).turns[0].answer, proxy.asked) == ("Direct", [])


@pytest.mark.parametrize(("scheme", "cause"), [("http", "through this computer's proxy"), ("socks4", "must begin")])
def test_a_proxy_that_refuses_or_is_unknown_is_named_without_its_password(make, site, monkeypatch, scheme, cause):
    monkeypatch.setenv("HTTPS_PROXY", f"{scheme}://me:secret@{site.host}")
    message = ask(*make(OPENAI_BASE_URL=f"https://{HOST}/v1")).turns[0].last.message
    assert cause in message
    assert "secret" not in message
