"""The OpenSubsonic API, at `/rest`."""

import math
from urllib.parse import parse_qsl

from aiohttp import web
from multidict import MultiDict

from soundpost import (
    BackupPart,
    Context,
    Forbidden,
    Invalid,
    NoSettings,
    NotFound,
    RateLimited,
    SoundpostError,
    Unauthorized,
    hookimpl,
    in_thread,
    route,
)
from soundpost_plugins.auth.api import ACCOUNTS
from soundpost_plugins.subsonic import backup, credentials, documents, old_ids
from soundpost_plugins.subsonic.api import APP_PASSWORDS
from soundpost_plugins.subsonic.app_routes import AppRoutes
from soundpost_plugins.subsonic.apps import Apps
from soundpost_plugins.subsonic.call import Answer, Call
from soundpost_plugins.subsonic.changes import Changes
from soundpost_plugins.subsonic.documents import Refusal, render
from soundpost_plugins.subsonic.endpoints import ENDPOINTS
from soundpost_plugins.subsonic.picture_links import PictureRoutes
from soundpost_plugins.subsonic.playbacks import Playbacks
from soundpost_plugins.subsonic.radio_links import RadioRoutes
from soundpost_plugins.subsonic.tables import AppRow, MessageRow, give_to_the_first_user

LARGEST_FORM = 2 * 2**20
LARGEST_ON_LOOP = 8 * 2**10
MOST_PARAMETERS = 100_000
LONGEST_PARAMETER = 10_000
TOO_MANY = f"A request may have at most {MOST_PARAMETERS} parameters, counting each id"
WITHOUT_CREDENTIALS = "getOpenSubsonicExtensions"
WITH_JSON_BODY = "getTranscodeDecision"
WITH_HTTP_ERRORS = "getTranscodeStream"
CODES = {
    NotFound: documents.NOT_FOUND,
    Unauthorized: documents.WRONG_CREDENTIALS,
    Forbidden: documents.NOT_ALLOWED,
}


class Subsonic(AppRoutes, PictureRoutes, RadioRoutes):
    """Serve Subsonic apps, each with a password of its own."""

    api_version = 1
    tables = (AppRow, MessageRow)
    migrations = (give_to_the_first_user,)

    def __init__(self, ctx: Context[NoSettings]) -> None:
        self.ctx = ctx
        self.apps = Apps(ctx)
        ctx.offer(APP_PASSWORDS, self.apps)
        self.playbacks, self.changes = Playbacks(), Changes()

    @hookimpl
    async def start(self) -> None:
        await self.apps.reload()

    @hookimpl
    async def backup_part(self) -> BackupPart:
        return backup.part(self.ctx.services.find(ACCOUNTS))

    @route("GET /rest/{name}", public=True, prefix="")
    @route("POST /rest/{name}", public=True, prefix="")
    async def rest(self, name: str, request: web.Request) -> web.StreamResponse:
        """Errors are documents too, sent with HTTP 200."""
        parameters = MultiDict(request.query)
        name = name.removesuffix(".view")
        call = Call(
            ctx=self.ctx,
            name=name,
            request=request,
            parameters=parameters,
            playbacks=self.playbacks,
            changes=self.changes,
        )
        try:
            call.body = await _body(request)
            if call.body and name != WITH_JSON_BODY:
                is_long = len(call.body) > LARGEST_ON_LOOP
                parameters.extend(
                    await in_thread(_form, call.body) if is_long else _form(call.body)
                )
            answer = await self._answer(call)
        except SoundpostError as error:
            if request.writer.output_size:  # the audio has begun, and the router will cut it off
                raise
            return self._failure(error, call)
        return render(answer, parameters) if isinstance(answer, dict) else answer

    async def _answer(self, call: Call) -> Answer:
        name = call.name
        _check(call.parameters)
        if name == WITHOUT_CREDENTIALS:
            return await ENDPOINTS[name].answer(call)
        call.user, call.app = await credentials.identify(call, self.apps)
        app = f"{call.user.id}/{call.app.name if call.app else ''}"
        call.client = f"subsonic:{app}:{call.text('c'):.100}"
        if name not in ENDPOINTS:
            raise NotFound(f"There is no endpoint {name!r:.80}")
        call.user.require(ENDPOINTS[name].access)
        await old_ids.translate(call)
        return await ENDPOINTS[name].answer(call)

    def _failure(self, error: SoundpostError, call: Call) -> web.Response:
        known = (code for kind, code in CODES.items() if isinstance(error, kind))
        code = error.number if isinstance(error, Refusal) else next(known, documents.GENERIC)
        discreet = hasattr(call, "user") and not call.user.may("administrator")
        message = self.ctx.redact(error.discreet_message if discreet else str(error))
        failure = {"error": {"code": code, "message": message}}
        response = render(failure, call.parameters, ok=False)
        if call.name == WITH_HTTP_ERRORS:
            response.set_status(error.status)
        if isinstance(error, RateLimited):
            response.headers["Retry-After"] = str(math.ceil(error.retry_after))
        return response


def _check(parameters: MultiDict[str]) -> None:
    if len(parameters) > MOST_PARAMETERS:
        raise Invalid(TOO_MANY)
    for name, value in parameters.items():
        if len(value) > LONGEST_PARAMETER:
            raise Invalid(f"{name!r:.80} may have at most {LONGEST_PARAMETER} characters")
    joined = "".join(parameters.values())
    if "\0" in joined or joined.encode(errors="replace").decode() != joined:
        raise Invalid("Parameters must be UTF-8, without NUL characters")


async def _body(request: web.Request) -> bytes:
    if request.method != "POST" or not request.body_exists:
        return b""
    try:
        return await request.clone(client_max_size=LARGEST_FORM).read()
    except (web.HTTPRequestEntityTooLarge, web.RequestPayloadError):
        raise Invalid(f"The form must be whole, and at most {LARGEST_FORM // 2**20} MiB") from None


def _form(body: bytes) -> list[tuple[str, str]]:
    if body.count(b"&") >= MOST_PARAMETERS:  # before the work of parsing them
        raise Invalid(TOO_MANY)
    return parse_qsl(body.decode(errors="replace"), keep_blank_values=True)
