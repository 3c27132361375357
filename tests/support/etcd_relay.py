"""A relay in front of an etcd member, which lets a test tamper with the fate of a write."""

import contextlib
import http.client
import http.server
import threading


class Relay(http.server.ThreadingHTTPServer):
    """Each transaction takes the next of `plans`, if any is left. A plan gets a function that
    delivers the request and gives the reply, and returns that reply, or None to hang up."""

    def __init__(self, member):
        super().__init__(("127.0.0.1", 0), Handler)
        self.member = member
        self.endpoint = f"127.0.0.1:{self.server_port}"
        self.plans = []
        self.requests = self.logins = 0
        self.before_read = None
        self.status = None  # a reply to give in place of the member's status
        # So that a client that tires of waiting cannot overtake a plan.
        self.turn = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        with self.server.turn:
            self.relay_request()

    def relay_request(self):
        relay, path = self.server, self.path
        relay.requests += 1
        relay.logins += path.endswith("/authenticate")
        headers = {name: value for name, value in self.headers.items() if name == "Authorization"}
        body = self.rfile.read(int(self.headers["Content-Length"]))

        def deliver():
            if path.endswith("/status") and relay.status:
                return relay.status
            with contextlib.closing(http.client.HTTPConnection(relay.member.endpoint)) as link:
                link.request("POST", path, body, headers)
                reply = link.getresponse()
                return reply.status, reply.read()

        if path.endswith("/range") and relay.before_read:
            relay.before_read()
        reply = relay.plans.pop(0)(deliver) if path.endswith("/txn") and relay.plans else deliver()
        self.close_connection = reply is None
        if reply:
            with contextlib.suppress(ConnectionError):
                self.send_response(reply[0])
                self.send_header("Content-Length", str(len(reply[1])))
                self.end_headers()
                self.wfile.write(reply[1])

    def log_message(self, *details):
        pass
