"""A route is a method. Its signature says how to read the request, and documents it."""

import inspect
import re
from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from typing import Any, TypeVar, get_args, get_type_hints

import attrs
from aiohttp import web

from soundpost.convert import LARGEST_INTEGER, from_text, structure
from soundpost.errors import Invalid, PluginError, suggest
from soundpost.library.values import Paging
from soundpost.users.values import Access
from soundpost.values import Identity
from soundpost.web.bodies import LARGEST_BODY, LARGEST_PUBLIC_BODY, parsed, received

F = TypeVar("F", bound=Callable[..., Any])
API = "/api/v1"
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
LONGEST_PARAMETER = 10_000
REQUIRED = inspect.Parameter.empty
PLACEHOLDER = re.compile(r"{(\w+)(?:[^{}]|{[^{}]*})*}")  # {id}, or with a pattern: {year:\d{4}}


def route(
    line: str,
    *,
    access: Access = "administrator",
    public: bool = False,
    media: bool = False,
    status: int = 200,
    prefix: str = API,
) -> Callable[[F], F]:
    """Serve an async method of a plugin, as in `@route("GET /songs/{id}")`.

    Parameters are filled by name: those in the path, `body` from JSON, `request`, `identity`,
    and all others from the query, where an attrs class stands for its fields. The result is sent
    as JSON unless it is an aiohttp response. `{self}` in the path is the plugin's name.

    `access` says who is let in, and anyone is to a `public` route. Open a route to others than
    administrators only if it shows nothing beyond `identity.viewer`.

    A `media` route gives audio, an image or lyrics. Only these take a token in their address.
    """
    method, _, path = line.partition(" ")
    if method not in METHODS or not path.startswith("/"):
        raise PluginError(f"{line!r} is not a route; write it like 'GET /songs/{{id}}'")
    if access not in get_args(Access):
        raise PluginError(f"There is no access {access!r}. {suggest(access, get_args(Access))}")

    def mark(function: F) -> F:
        vars(function).setdefault("soundpost_routes", []).append(
            (method, prefix + path, access, public, media, status)
        )
        return function

    return mark


@attrs.frozen(kw_only=True, eq=False)
class Route:
    """A route as declared. Each of `parameters` is annotated with the type that it is read as."""

    plugin: str
    method: str
    path: str
    access: Access
    public: bool
    media: bool
    status: int
    function: Callable[..., Any]
    parameters: list[inspect.Parameter]
    returns: Any

    @property
    def template(self) -> str:
        """The path with only the names in its placeholders."""
        return PLACEHOLDER.sub(r"{\1}", self.path)

    @cached_property
    def pattern(self) -> str:
        """What two routes share if one would hide the other."""
        return f"{self.method} {PLACEHOLDER.sub('{}', self.path)}"

    async def arguments(
        self, request: web.Request, in_path: Mapping[str, str], identity: Identity | None
    ) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for each in self.parameters:
            if each.name == "request":
                values["request"] = request
            elif each.name == "identity":
                values["identity"] = identity
            elif each.name == "body":
                values["body"] = await self._body(request, each)
            elif attrs.has(each.annotation):
                values[each.name] = _group(request.query, each.annotation)
            elif each.name in in_path or request.query.get(each.name):
                text = in_path[each.name] if each.name in in_path else request.query[each.name]
                value = _parameter(each.name, text, each.annotation)
                values[each.name] = structure(value, each.annotation, each.name)
            elif each.default is REQUIRED:
                raise Invalid(f"{each.name} is required")
        return values

    async def _body(self, request: web.Request, parameter: inspect.Parameter) -> Any:
        raw = await received(request, LARGEST_PUBLIC_BODY if self.public else LARGEST_BODY)
        if (not raw or raw.isspace()) and parameter.default is not REQUIRED:
            return parameter.default
        return await parsed(raw, parameter.annotation)


def _parameter(name: str, text: str, kind: Any) -> Any:
    if len(text) > LONGEST_PARAMETER:
        raise Invalid(f"{name} may have at most {LONGEST_PARAMETER} characters")
    return from_text(text, kind)


def _group(query: Mapping[str, str], kind: Any) -> Any:
    values = {}
    for field in attrs.fields(kind):
        if text := query.get(field.name):
            value = _parameter(field.name, text, field.type)
            if kind is Paging and not (isinstance(value, int) and abs(value) <= LARGEST_INTEGER):
                continue  # players count on getting the default here
            values[field.name] = structure(value, field.type, field.name)
        elif field.default is attrs.NOTHING:
            raise Invalid(f"{field.name} is required")
    try:
        return kind(**values)
    except ValueError as error:  # from a validator of the class
        raise Invalid(str(error.args[0]) if error.args else "The query is not valid") from None


@lru_cache
def routes_of(plugin_class: type, name: str) -> list[Route]:
    """Read the routes that a plugin class declares, for running it under `name`."""
    routes = []
    for method_name, function in inspect.getmembers(plugin_class, inspect.isroutine):
        if not hasattr(function, "soundpost_routes"):
            continue
        if not inspect.iscoroutinefunction(function):
            raise PluginError(f"The route {method_name} must be an `async def`")
        hints = get_type_hints(function)
        for hint in filter(attrs.has, hints.values()):
            attrs.resolve_types(hint)
        parameters = [
            each.replace(annotation=hints.get(each.name, Any if each.name == "body" else str))
            for each in list(inspect.signature(function).parameters.values())[1:]
        ]
        routes += [
            Route(
                plugin=name,
                method=method,
                path=path.replace("{self}", name),
                access=access,
                public=public,
                media=media,
                status=status,
                function=function,
                parameters=parameters,
                returns=hints.get("return", Any),
            )
            for method, path, access, public, media, status in function.soundpost_routes
        ]
    patterns = [each.pattern for each in routes]
    if repeated := next((each for each in patterns if patterns.count(each) > 1), None):
        raise PluginError(f"It declares {repeated} twice")
    for each in routes:
        web.UrlDispatcher().add_resource(each.path)  # raises on a malformed path
    return routes
