"""Reading a plugin's scripts for the mistakes that keep them off the page. None of them is run."""

import difflib
import json
import posixpath
from collections.abc import Iterator
from pathlib import Path

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from soundpost import Finding
from soundpost_plugins.web.api import LANGUAGES, PAGE_API, SCRIPT, served_files

JAVASCRIPT = Language(tree_sitter_javascript.language())


def check_scripts(static: Path) -> list[Finding]:
    """Follow the imports from `index.js`, as the browser would."""
    files = served_files(static)
    translations = [name for name in files if name.startswith(f"{LANGUAGES}/")]
    if faults := [fault for name in translations for fault in _check_language(name, files[name])]:
        return [Finding(level="error", message=each) for each in faults]
    if SCRIPT not in files:
        if translations:
            return []
        message = f"There is no static/{SCRIPT}, so nothing in static/ reaches the page."
        return [Finding(level="warning", message=message)]
    scripts = Scripts(files)
    if mistakes := list(scripts.mistakes()):
        return [Finding(level="error", message=each) for each in mistakes]
    message = f"The syntax and imports of {', '.join(scripts.reached)} are sound"
    return [Finding(level="ok", message=message)]


def _check_language(name: str, file: Path) -> Iterator[str]:
    try:
        parts = json.loads(file.read_bytes())
    except ValueError as error:
        yield f"static/{name} is not valid JSON: {error}"
    else:
        if not isinstance(parts, dict) or not parts.keys() & {"page", "server"}:
            yield f'static/{name} must have its texts under "page" or "server".'


class Scripts:
    def __init__(self, files: dict[str, Path]) -> None:
        self.files = files
        self.reached = [SCRIPT]

    def mistakes(self) -> Iterator[str]:
        for name in self.reached:  # which grows as the imports are followed
            script = _parse(self.files[name])
            if script.has_error:
                yield f"{_place(name, _first_error(script))} This is not valid JavaScript."
                continue
            if name == SCRIPT and "default" not in _exports(script):
                yield f"static/{name} must have `export default function (page) {{ ... }}`."
            for node in _walk(script):
                if (address := _imported_by(node)) is not None:
                    for mistake in self._check_import(name, address, _names_taken(node)):
                        yield f"{_place(name, node)} {mistake}"

    def _check_import(self, importer: str, address: str, names: list[str]) -> Iterator[str]:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(importer), address))
        if address == "soundpost":
            yield from _check_names(address, names, PAGE_API)
        elif not address.startswith(("./", "../")):
            yield f'The page cannot import "{address}". Import "soundpost", or a file as "./a.js".'
        elif target not in self.files:
            yield f'"{address}" is not among the files that are served from static/.'
        elif target.endswith(".js"):
            if target not in self.reached:
                self.reached.append(target)
            yield from _check_names(address, names, self.files[target])


def _check_names(address: str, names: list[str], file: Path) -> Iterator[str]:
    script = _parse(file)
    exports = _exports(script)
    if script.has_error or "*" in exports:  # which names it has is then unknown
        return
    for name in names:
        if name not in exports:
            near = difflib.get_close_matches(name, exports, n=1)
            yield f'"{address}" does not export {name}.' + (
                f" Did you mean {near[0]}?" if near else ""
            )


def _parse(file: Path) -> Node:
    return Parser(JAVASCRIPT).parse(file.read_bytes()).root_node


def _walk(root: Node) -> Iterator[Node]:
    waiting = [root]
    while waiting:
        yield (node := waiting.pop())
        waiting.extend(reversed(node.children))


def _first_error(node: Node) -> Node:
    while broken := next((each for each in node.children if each.has_error), None):
        node = broken
    return node


def _place(name: str, node: Node) -> str:
    return f"static/{name}:{node.start_point.row + 1}:"


def _text(node: Node | None) -> str:
    return ((node and node.text) or b"").decode(errors="replace").strip("'\"")


def _imported_by(node: Node) -> str | None:
    """The address in `import ... from`, `export ... from` or `import()`, unless it is computed."""
    source = node.child_by_field_name("source")
    if node.type == "call_expression" and node.children[0].type == "import":
        source = node.children[-1].named_child(0)
    return _text(source) if source and source.type == "string" else None


def _names_taken(statement: Node) -> list[str]:
    names = []
    for node in _walk(statement):
        if node.type in ("import_specifier", "export_specifier"):
            names.append(_text(node.child_by_field_name("name")))
        elif node.type == "import_clause" and node.children[0].type == "identifier":
            names.append("default")
    return names


def _exports(script: Node) -> set[str]:
    """The names that a script exports, with `*` if it passes on all of another's."""
    names = set()
    for statement in script.children:
        for part in statement.children if statement.type == "export_statement" else ():
            if part.type in ("default", "*"):
                names.add(part.type)
            elif part.type == "namespace_export":
                names.add(_text(part.children[-1]))
            elif part.type == "export_clause":
                names |= {_text(each.children[-1]) for each in part.named_children if each.children}
            elif part == statement.child_by_field_name("declaration") and not _is_default(
                statement
            ):
                names |= _declared_by(part)
    return names


def _is_default(statement: Node) -> bool:
    return any(each.type == "default" for each in statement.children)


def _declared_by(declaration: Node) -> set[str]:
    variables = [each for each in declaration.children if each.type == "variable_declarator"]
    targets = [each.child_by_field_name("name") for each in variables or [declaration]]
    return {
        _text(node)
        for target in filter(None, targets)
        for node in _walk(target)
        if node.type in ("identifier", "shorthand_property_identifier_pattern")
    }
