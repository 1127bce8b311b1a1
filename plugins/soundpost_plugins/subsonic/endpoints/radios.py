"""Internet radio. Apps play a station from its own address, unless that holds a secret."""

from collections.abc import Sequence

from soundpost import NewRadio, NotFound, Song, library, without_secrets
from soundpost.library import Where, Writer
from soundpost_plugins.stream.api import PLAYER
from soundpost_plugins.subsonic import ids, links, radio_links
from soundpost_plugins.subsonic.call import Call, endpoint
from soundpost_plugins.subsonic.documents import Document, without_blanks


async def _radio(call: Call) -> Song:
    if (radio := await call.song()).type != "radio":
        raise NotFound(f"There is no radio {radio.id}")
    return radio


def _home_page(call: Call) -> str | None:
    """Some apps spell the parameter as the listing does."""
    return call.parameters.get("homepageUrl", call.parameters.get("homePageUrl"))


async def _stream_urls(call: Call, radios: Sequence[Song]) -> dict[int, str]:
    """A station's own address, if it holds no secret and an app can play what is there."""
    public = [radio for radio in radios if without_secrets(radio.url) == radio.url]
    player = call.ctx.services.find(PLAYER)
    relayed = await player.needing_relay(public) if player else set()
    own = {radio.id: radio.url for radio in public if radio.id not in relayed}
    return {
        radio.id: own.get(radio.id) or await links.link(call, "radio", radio.id) for radio in radios
    }


@endpoint("getInternetRadioStations", access="guest")
async def get_stations(call: Call) -> Document:
    by_name = library.songs(call.viewer).where(Where("type", "is", "radio")).order_by("title")
    radios = await call.ctx.songs.find(by_name)
    urls = await _stream_urls(call, radios.items)
    stations = [
        {"id": str(radio.id), "name": radio.title, "streamUrl": urls[radio.id]}
        | without_blanks(
            {
                "coverArt": (radio.cover or radio.cover_url) and str(radio.id),
                "homePageUrl": radio.tags.get("home_page"),
            }
        )
        for radio in radios.items
    ]
    return {"internetRadioStations": {"internetRadioStation": stations}}


@endpoint("createInternetRadioStation", access="add_remote_songs")
async def create_station(call: Call) -> Document:
    radio = NewRadio(
        title=call.required("name"), url=call.required("streamUrl"), home_page=_home_page(call)
    ).columns()
    call.user.require_source("")
    update = call.user.may("administrator")
    await call.ctx.songs.change(lambda writer: writer.upsert([radio], update=update))
    return {}


@endpoint("updateInternetRadioStation")
async def update_station(call: Call) -> Document:
    radio, url = await _radio(call), call.required("streamUrl")
    linked = await call.ctx.songs.many(radio_links.ids_in(url), call.viewer)
    if url == without_secrets(radio.url) or radio.id in (each.id for each in linked):
        url = radio.url  # it was sent back as listed
    new = NewRadio(title=call.required("name"), url=url, home_page=_home_page(call)).columns()
    edit = {"title": new["title"]}
    if _home_page(call) is not None:
        edit["home_page"] = new.get("home_page", "")

    def save(writer: Writer) -> None:
        writer.update_copies({radio.copy_id: {"url": new["url"]}})
        writer.edit({radio.id: edit})

    await call.ctx.songs.change(save)
    return {}


@endpoint("deleteInternetRadioStation")
async def delete_station(call: Call) -> Document:
    radio, id = await _radio(call), ids.number_in(call.required("id"))
    if not await call.ctx.songs.delete([id]):  # an app that still lists both must not delete both
        raise NotFound(f"Radio {id} was merged into radio {radio.id}")
    return {}
