"""A relay before a server, which can lose its answers."""

import http.client
import http.server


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
        if cookie := answer.getheader("Set-Cookie"):
            self.send_header("Set-Cookie", cookie)
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_DELETE = relay

    def log_message(self, *_):
        pass
