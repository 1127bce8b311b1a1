"""The page, and the policy that it runs under."""

import base64
import hashlib
import json
from string import Template

from soundpost_plugins.web.assets import STATIC, Assets

BOOT = "boot.js"
POLICY = (
    "default-src 'none'",
    "script-src 'self' {inline}",
    "style-src 'self'",
    "img-src 'self' blob: data:",
    "media-src 'self'",
    "manifest-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
)


def render(assets: Assets) -> tuple[str, str]:
    """Return the HTML and its Content-Security-Policy."""
    boot = assets.files[BOOT].read_text(encoding="utf-8")
    imports = json.dumps({"imports": {"soundpost": f"./web/web/{assets.version}/soundpost.js"}})
    html = Template((STATIC / "index.html").read_text(encoding="utf-8")).substitute(
        boot=boot,
        imports=imports,
        version=assets.version,
        languages=" ".join(assets.languages),
        styles=" ".join(name for name in assets.files if name.endswith(".css")),
        modules=" ".join(name for name in assets.files if name.endswith(".js") and name != BOOT),
    )
    return html, "; ".join(POLICY).format(inline=f"{_allowance(boot)} {_allowance(imports)}")


def _allowance(script: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
