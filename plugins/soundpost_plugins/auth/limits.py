"""Checking that limits name real places, since a misspelt one would hide all its songs."""

import os
from pathlib import PurePath
from typing import Any

import attrs

from soundpost import MUSIC_FOLDERS, Context, Invalid, Limits, hookspecs, in_thread

NO_LIMITS = Limits()


async def known_folders(ctx: Context[Any]) -> list[str]:
    scanner = ctx.services.find(MUSIC_FOLDERS)
    return list(map(str, await scanner.roots())) if scanner else []


def known_sources(ctx: Context[Any]) -> list[str]:
    return ["url", *ctx.hooks.providers(hookspecs.fetch_url)]


async def checked_limits(ctx: Context[Any], limits: Limits, before: Limits = NO_LIMITS) -> Limits:
    """What a user had `before` may stay, even if its disk or its plugin is gone for now."""
    folders, sources = limits.folders, limits.sources
    if folders is not None:
        roots, had = await known_folders(ctx), before.folders or ()
        folders = sorted({f if f in had else await in_thread(_folder, f, roots) for f in folders})
    if sources is not None:
        installed = {"url", *(each.name for each in ctx.plugins.all()), *(before.sources or ())}
        if wrong := sorted(set(sources) - installed):
            choices = ", ".join(known_sources(ctx))
            raise Invalid(f"There is no source {wrong[0]!r:.80}. Choose from: {choices}.")
        sources = sorted(set(sources))
    return attrs.evolve(limits, folders=folders, sources=sources)


def _folder(typed: str, roots: list[str]) -> str:
    """Spell a folder as a scan does. It may be typed as any path that leads there."""
    if typed and "\0" not in typed:
        for spelling in (os.path.realpath, os.path.abspath):  # a scan follows links that lead out
            wanted = PurePath(spelling(os.path.expanduser(typed)))
            for root in roots:
                if wanted.is_relative_to(top := spelling(root)):
                    inside = wanted.relative_to(top)
                    if not inside.parts or os.path.isdir(wanted):
                        return str(root / inside)
    known = ", ".join(roots) or "none"
    raise Invalid(f"{typed!r:.200} is not a music folder, nor a folder in one. They are: {known}.")
