"""The manual's source with a sign-in, and a service for it that holds it to OAuth 2 and PKCE."""

import base64
import hashlib
import re
from pathlib import Path

from aiohttp import web
from yarl import URL

from soundpost.testing import audio_bytes

PAGE = (Path(__file__).resolve().parents[2] / "docs/guides/plugins/signing-in.md").read_text(
    encoding="utf-8"
)
SOURCE = re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1]
exec(SOURCE, _example := {"__name__": __name__})
Locker = _example["LockerSource"]


class LockerService:
    """A code and a refresh token each work once."""

    def __init__(self, origin):
        self.asked, self.issued, self.lifetime, self.refresh_token = None, 0, 3600, None
        origin.handle("/authorize", self.authorize)
        origin.handle("/token", self.token)
        self.guard(origin, "/me", lambda: web.json_response({"name": "Mara"}))
        songs = [{"id": "1", "title": "Tide", "artist": "Harbour"}]
        self.guard(origin, "/songs", lambda: web.json_response(songs))
        self.guard(origin, "/songs/1", lambda: web.Response(body=audio_bytes("wav", seconds=40)))

    def guard(self, origin, path, answer):
        async def handle(request):
            is_good = request.headers.get("Authorization") == f"Bearer access-{self.issued}"
            return answer() if is_good else web.Response(status=401)

        origin.handle(path, handle)

    async def authorize(self, request):
        self.asked = request.query
        back = URL(self.asked["redirect_uri"]).with_query(code="c0de", state=self.asked["state"])
        raise web.HTTPFound(back)

    async def token(self, request):
        form = await request.post()
        if form["grant_type"] == "refresh_token":
            is_good = form["refresh_token"] == self.refresh_token
        else:
            digest = hashlib.sha256(form["code_verifier"].encode()).digest()
            challenge = base64.urlsafe_b64encode(digest).decode().rstrip("=")
            asked, self.asked = self.asked or {}, None
            given = (form["code"], challenge, form["redirect_uri"])
            is_good = given == ("c0de", asked.get("code_challenge"), asked.get("redirect_uri"))
        if not is_good:
            return web.json_response({"error": "invalid_grant"}, status=400)
        self.issued += 1
        self.refresh_token = f"refresh-{self.issued}"
        tokens = {"access_token": f"access-{self.issued}", "refresh_token": self.refresh_token}
        return web.json_response(tokens | {"expires_in": self.lifetime})
