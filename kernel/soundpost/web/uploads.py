"""Files that are sent as a form."""

from collections.abc import AsyncIterator

from aiohttp import BodyPartReader, web
from aiohttp.http import HttpProcessingError

from soundpost.errors import Invalid, TooLarge

MOST_FIELDS = 20
FORM_OVERHEAD = 64 * 1024


async def read_upload(request: web.Request, largest: int, field: str = "file") -> bytes:
    """Return the content of one field of a multipart form, or raise `Invalid` or `TooLarge`."""
    return b"".join([piece async for piece in upload_pieces(request, largest, field)])


async def upload_pieces(
    request: web.Request, largest: int, field: str = "file"
) -> AsyncIterator[bytes]:
    """Like `read_upload`, a piece at a time as it arrives."""
    refusal = TooLarge(f"{field} may be at most {largest / 2**20:g} MiB")
    if (request.content_length or 0) > largest + FORM_OVERHEAD:
        raise refusal
    if request.content_type == "multipart/form-data":
        try:
            form, size = await request.multipart(), 0
            for _ in range(MOST_FIELDS):
                if not isinstance(part := await form.next(), BodyPartReader):
                    break
                while chunk := await part.read_chunk(2**18):
                    if (size := size + len(chunk)) > largest:
                        raise refusal
                    if part.name == field:
                        yield chunk
                if part.name == field:
                    return
        except (ValueError, RuntimeError, AssertionError, HttpProcessingError):
            raise Invalid("The form is malformed or incomplete") from None
    raise Invalid(f"Send a multipart form with the field {field}")
