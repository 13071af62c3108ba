"""Stand-ins on loopback for an institute's identity provider and for a LIMS."""

import base64
import hashlib
import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey


@contextmanager
def listening(answer):
    """The URL of a server that replies with `answer(path, headers, body)`.

    That gives a status, headers and a JSON body.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            sent = self.rfile.read(int(self.headers.get("content-length", 0)))
            status, headers, body = answer(self.path, self.headers, sent)
            self.send_response(status)
            for name, value in {"content-type": "application/json", **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class Provider:
    """Signs in whoever `claims` describes, with `signer` if a test sets another key."""

    def __init__(self):
        self.key = self.signer = RSAKey.generate_key(2048, {"kid": "1"})
        self.url, self.claims, self.profile = "", {}, {}

    def __call__(self, path, headers, body):
        url = urlsplit(path)
        if url.path == "/authorize":
            self.asked = dict(parse_qsl(url.query))
            back = urlencode({"code": "c", "state": self.asked["state"]})
            return 302, {"location": f"{self.asked['redirect_uri']}?{back}"}, {}
        if url.path == "/token":
            return self._token(headers, dict(parse_qsl(body.decode())))
        discovery = {
            "issuer": self.url,
            "authorization_endpoint": f"{self.url}/authorize",
            "token_endpoint": f"{self.url}/token",
            "userinfo_endpoint": f"{self.url}/profile",
            "jwks_uri": f"{self.url}/keys",
        }
        pages = {"/keys": {"keys": [self.key.as_dict(private=False)]}, "/profile": self.profile}
        return 200, {}, pages.get(url.path, discovery)

    def _token(self, headers, form):
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
        client = base64.b64decode(headers["authorization"].split()[1])
        if proof.decode().rstrip("=") != self.asked["code_challenge"] or client != b"app:secret":
            return 400, {}, {"error": "invalid_grant"}
        now = int(time.time())
        claims = {"iss": self.url, "aud": "app", "iat": now, "exp": now + 600}
        claims |= {"nonce": self.asked["nonce"]} | self.claims
        token = jwt.encode({"alg": "RS256", "kid": "1"}, claims, self.signer)
        return 200, {}, {"access_token": "a", "token_type": "Bearer", "id_token": token}
