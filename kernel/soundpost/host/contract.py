"""What makes a class a plugin. It is checked at load, since pluggy lets mistakes pass silently."""

import inspect
from functools import cache, lru_cache
from types import ModuleType
from typing import Any

import attrs
import pluggy

from soundpost import hookspecs
from soundpost.errors import PluginError, suggest
from soundpost.hookspecs import Spec
from soundpost.host.discovery import built_in_apis
from soundpost.settings import NoSettings

API_VERSION = 1
hookimpl = pluggy.HookimplMarker("soundpost")


def marked(owner: object, mark: str) -> dict[str, Any]:
    """The functions of a class or a module that a decorator has marked, by name."""
    return dict(inspect.getmembers(owner, lambda each: callable(each) and hasattr(each, mark)))


def specs_in(*modules: ModuleType) -> dict[str, Spec]:
    found = (marked(module, "soundpost_spec") for module in modules)
    return {name: spec for specs in found for name, spec in specs.items()}


@cache
def built_in_specs() -> dict[str, Spec]:
    """The hooks that any plugin may implement by name alone."""
    return specs_in(hookspecs, *built_in_apis())


@lru_cache
def hooks_of(plugin_class: type) -> dict[Spec, str]:
    """The name of the method that implements each hook. Raises `PluginError` for a mistake.

    A class names the modules of other third parties' hooks itself, so it does not matter whether
    their plugins are on, or which was loaded first.
    """
    specs = built_in_specs() | specs_in(*getattr(plugin_class, "hookspecs", ()))
    hooks = {}
    for name, method in marked(plugin_class, "soundpost_impl").items():
        hook = method.soundpost_impl.get("specname") or name
        if hook not in specs:
            raise PluginError(
                f"There is no hook named {hook}. {suggest(hook, specs)} For a third party's hook, "
                "list its api module in the class's `hookspecs`."
            )
        _check_parameters(specs[hook], method)
        is_plain_method = inspect.isfunction(inspect.getattr_static(plugin_class, name))
        if is_plain_method and "self" not in inspect.signature(method).parameters:
            raise PluginError(f"{hook} is a method, so its first parameter must be self")
        hooks[specs[hook]] = name
    return hooks


def _check_parameters(spec: Spec, method: Any) -> None:
    hook, offered = spec.__name__, list(inspect.signature(spec).parameters)
    if method.soundpost_impl.get("wrapper") or method.soundpost_impl.get("hookwrapper"):
        raise PluginError(f"{hook} is a wrapper, and hooks cannot be wrapped")
    for name, parameter in inspect.signature(method).parameters.items():
        if parameter.kind is not parameter.POSITIONAL_OR_KEYWORD:
            raise PluginError(
                f"{hook} has the {parameter.kind.description} parameter {name}; make it a plain one"
            )
        if name not in ("self", *offered):
            raise PluginError(f"{hook} has no argument named {name}. {suggest(name, offered)}")


@lru_cache
def takes_context(plugin_class: type) -> bool:
    return bool(inspect.signature(plugin_class).parameters)


def settings_of(plugin_class: type, name: str = "Settings") -> type:
    settings = getattr(plugin_class, name, NoSettings)
    if not attrs.has(settings):
        raise PluginError(f"Its {name} must be an attrs class: decorate it with @attrs.frozen")
    for field in attrs.fields(settings):
        if field.default is attrs.NOTHING or field.type is None:
            raise PluginError(f"Its setting {field.name} needs a type and a default")
        if (bound := field.metadata.get("at_most")) and bound not in attrs.fields_dict(settings):
            raise PluginError(f"at_most of {field.name} must name another setting. Try maximum.")
    return settings


def check_class(plugin_class: Any) -> None:
    if not inspect.isclass(plugin_class):
        raise PluginError("Its entry point must name a class, as in `package.module:Class`")
    if (version := getattr(plugin_class, "api_version", None)) != API_VERSION:
        raise PluginError(f"Its api_version is {version!r}, and this server needs {API_VERSION}")
    if inspect.isclass(getattr(plugin_class, "tables", ())):
        raise PluginError("Its tables must be a tuple. One alone needs a comma: `tables = (Row,)`")
