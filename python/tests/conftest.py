import http.client
import http.server
import threading
from urllib.parse import urlsplit

import pytest

from orrery_env import Client, LocalServer
from support import orrery, read_lines


@pytest.fixture(scope="session")
def envs(tmp_path_factory):
    out = tmp_path_factory.mktemp("bundles") / "my envs"
    orrery("generate", "--out", out, "--count", 2, "--family", "knapsack,routing")
    return out


@pytest.fixture(scope="session")
def oracle(envs):
    """The oracle's trace of one fresh task of each bundle, which are the tasks of `export --tasks 1`."""
    out = envs.with_name("oracle.jsonl")
    orrery("rollout", envs, "--policy", "oracle", "--tasks", 1, "--out", out)
    return read_lines(out)


@pytest.fixture(scope="session")
def server(envs):
    with LocalServer(envs) as running:
        yield running


@pytest.fixture(scope="session")
def client(server):
    with Client(server) as connected:
        yield connected


class Relay(http.server.BaseHTTPRequestHandler):
    def relay(self):
        upstream = http.client.HTTPConnection(self.server.upstream)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        upstream.request(self.command, self.path, body, dict(self.headers))
        answer = upstream.getresponse()
        data = answer.read()
        upstream.close()
        if self.server.loses(self.path):
            self.server.lost += 1
            return
        self.send_response(answer.status)
        self.send_header("Content-Length", len(data))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_DELETE = relay

    def log_message(self, *_):
        pass


@pytest.fixture
def lossy(server):
    """A relay that delivers every request, and drops the answer if `loses(path)`."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Relay) as relay:
        relay.upstream, relay.url = urlsplit(server.url).netloc, f"http://127.0.0.1:{relay.server_port}"
        relay.loses, relay.lost, relay.token = lambda _: False, 0, server.token
        threading.Thread(target=relay.serve_forever, args=(0.01,), daemon=True).start()
        yield relay
        relay.shutdown()
