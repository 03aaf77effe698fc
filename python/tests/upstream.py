"""A relay before a server, which can lose its answers. It carries a stream only if its `streams` is set."""

import contextlib
import http.client
import http.server
import socket


class Relay(http.server.BaseHTTPRequestHandler):
    def relay(self):
        if self.path == "/v1/stream":
            return self.stream() if self.server.streams else self.send_error(404)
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
        if cookie := answer.getheader("Set-Cookie"):
            self.send_header("Set-Cookie", cookie)
        self.end_headers()
        self.wfile.write(data)

    def stream(self):
        """Pass on one line at a time, and hang up in the place of an answer that is lost."""
        head = "".join(f"{name}: {value}\r\n" for name, value in self.headers.items())
        with (
            contextlib.suppress(OSError),
            socket.create_connection(self.server.upstream.split(":")) as upstream,
            upstream.makefile("rb") as answers,
        ):
            upstream.sendall(f"{self.requestline}\r\n{head}\r\n".encode())
            self.wfile.write(b"".join(iter(answers.readline, b"\r\n")) + b"\r\n")
            for line in self.rfile:
                upstream.sendall(line)
                answer, path = answers.readline(), line.split()[2].decode()
                if not answer:
                    return
                self.server.streamed.append(path)
                if self.server.loses(path):
                    self.server.lost += 1
                    return
                self.wfile.write(answer)

    do_GET = do_POST = do_DELETE = relay

    def log_message(self, *_):
        pass
