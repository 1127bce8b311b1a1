"""Has every Python of a test run compile a text only once, however many releases hold it."""

import _imp
import marshal
import os
from importlib.machinery import SourceFileLoader


def source_to_code(loader, text, path, *more, usual=SourceFileLoader.source_to_code, **options):
    folder = os.environ.get("COMPILED_CODE")
    if not folder or not isinstance(text, bytes):
        return usual(loader, text, path, *more, **options)
    kept = os.path.join(folder, _imp.source_hash(0, text).hex())
    if os.path.exists(kept):
        with open(kept, "rb") as file:
            _imp._fix_co_filename(code := marshal.loads(file.read()), os.fspath(path))
        return code
    code = usual(loader, text, path, *more, **options)
    with open(draft := f"{kept}-{os.urandom(4).hex()}", "wb") as file:
        file.write(marshal.dumps(code))
    os.replace(draft, kept)
    return code


SourceFileLoader.source_to_code = source_to_code
