"""Has every Python of a test run compile a text only once, however many releases hold it."""

import _imp
import marshal
import os
from importlib.machinery import SourceFileLoader
from types import ModuleType


def compiled_once(text, path, make):
    folder = os.environ.get("COMPILED_CODE")
    if not folder or not isinstance(text, bytes):
        return make()
    kept = os.path.join(folder, _imp.source_hash(0, text).hex())
    if os.path.exists(kept):
        with open(kept, "rb") as file:
            _imp._fix_co_filename(code := marshal.loads(file.read()), os.fspath(path))
        return code
    code = make()
    with open(draft := f"{kept}-{os.urandom(4).hex()}", "wb") as file:
        file.write(marshal.dumps(code))
    os.replace(draft, kept)
    return code


def source_to_code(loader, text, path, *more, usual=SourceFileLoader.source_to_code, **options):
    return compiled_once(text, path, lambda: usual(loader, text, path, *more, **options))


def compile_methods(text, path, mode):
    # Each class's hashes are salted with this number, which differs from one process to the next.
    text = text.replace(str(hash(path.replace(" methods ", " hash ", 1))), "0")
    return compiled_once(text.encode(), path, lambda: compile(text, path, mode))


def create_module(loader, spec):
    """attrs compiles the methods of each class, which takes a fifth of a command's imports."""
    if spec.name == "attr._make":
        (module := ModuleType(spec.name)).compile = compile_methods
        return module
    return None


SourceFileLoader.source_to_code = source_to_code
SourceFileLoader.create_module = create_module
