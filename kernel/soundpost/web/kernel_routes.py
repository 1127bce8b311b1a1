"""What the server answers with every plugin off."""

from typing import Literal

import attrs

from soundpost.web.routes import route
from soundpost_launcher.build import running_build


@attrs.frozen(kw_only=True)
class Health:
    status: Literal["ok"]


@attrs.frozen(kw_only=True)
class Version:
    version: str
    full: str
    git_commit: str
    build_time: str
    build_type: Literal["full", "lite"]


class KernelRoutes:
    @route("GET /health", public=True)
    async def health(self) -> Health:
        """Say that the server is up."""
        return Health(status="ok")

    @route("GET /version", public=True)
    async def version(self) -> Version:
        """Name the release."""
        build = running_build()
        return Version(
            version=build.version,
            full=f"Soundpost {build.version}",
            git_commit=build.git_commit,
            build_time=build.build_time,
            build_type=build.build_type,
        )
