"""Podcasts, which another plugin keeps. Without it, everyone has none."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial

from soundpost import NotFound, Song
from soundpost_plugins.stream.api import PLAYER, Player
from soundpost_plugins.subsonic import ids
from soundpost_plugins.subsonic.api import PODCASTS, Channel, Episode
from soundpost_plugins.subsonic.call import Answer, Call, endpoint
from soundpost_plugins.subsonic.documents import Document, without_blanks
from soundpost_plugins.subsonic.views import when

MOST_NEWEST = 500


def _episodes(call: Call, episodes: Sequence[Episode]) -> list[Document]:
    """Apps play only what is `completed`, and here every episode can be streamed."""
    songs = {song["id"]: song for song in call.views.songs(each.song_id for each in episodes)}
    return [
        song
        | {"streamId": song["id"], "channelId": f"podcast-{each.channel_id}", "status": "completed"}
        | without_blanks(
            {
                "description": each.description,
                "publishDate": each.published_at and when(each.published_at),
            }
        )
        for each in episodes
        if (song := songs.get(str(each.song_id)))
    ]


def _channel(channel: Channel, episodes: Iterable[Document]) -> Document:
    cover = next((each["coverArt"] for each in episodes if "coverArt" in each), "")
    known = {"description": channel.description, "errorMessage": channel.error, "coverArt": cover}
    return {
        "id": f"podcast-{channel.id}",
        "url": channel.url,
        "title": channel.title,
        "status": "error" if channel.error else "completed",
        **without_blanks(known),
    }


def _channel_id(call: Call) -> int:
    return ids.number_in(call.required("id"), "podcast")


@endpoint("getPodcasts", access="guest")
async def get_podcasts(call: Call) -> Answer:
    if not (podcasts := call.ctx.services.find(PODCASTS)):
        return {"podcasts": {"channel": []}}
    wanted = _channel_id(call) if call.text("id") else None
    channels = [each for each in await podcasts.channels(call.user) if wanted in (None, each.id)]
    if wanted is not None and not channels:
        raise NotFound(f"There is no podcast {wanted}")
    with_episodes = call.flag("includeEpisodes", True)
    by_channel = defaultdict[int, list[Episode]](list)
    for episode in await podcasts.episodes(call.user, wanted):
        if with_episodes or not by_channel[episode.channel_id]:  # the newest gives the cover
            by_channel[episode.channel_id].append(episode)

    def shown(channel: Channel) -> Document:
        episodes = call.ctx.store.in_pieces(by_channel[channel.id], partial(_episodes, call))
        return _channel(channel, episodes) | ({"episode": episodes} if with_episodes else {})

    return await call.answer(lambda: {"podcasts": {"channel": [*map(shown, channels)]}}, slow=True)


@endpoint("getNewestPodcasts", access="guest")
async def get_newest_podcasts(call: Call) -> Answer:
    podcasts, count = call.ctx.services.find(PODCASTS), min(call.number("count", 20), MOST_NEWEST)
    newest = await podcasts.episodes(call.user, limit=count) if podcasts else []
    return await call.answer(lambda: {"newestPodcasts": {"episode": _episodes(call, newest)}})


@endpoint("getPodcastEpisode", access="guest")
async def get_podcast_episode(call: Call) -> Document:
    song = await call.song()
    episode = await call.ctx.services.get(PODCASTS).episode(call.user, song.id)
    for found in await call.read(lambda: _episodes(call, [episode])):
        return {"podcastEpisode": found}
    raise NotFound(f"There is no episode {song.id}")


@endpoint("refreshPodcasts", access="guest")
async def refresh_podcasts(call: Call) -> Document:
    if podcasts := call.ctx.services.find(PODCASTS):
        await podcasts.refresh_soon(call.user)
    return {}


@endpoint("createPodcastChannel", access="add_remote_songs")
async def create_podcast_channel(call: Call) -> Document:
    await call.ctx.services.get(PODCASTS).subscribe(call.user, call.required("url"))
    return {}


@endpoint("deletePodcastChannel", access="guest")
async def delete_podcast_channel(call: Call) -> Document:
    await call.ctx.services.get(PODCASTS).unsubscribe(call.user, _channel_id(call))
    return {}


@endpoint("deletePodcastEpisode", access="guest")
async def delete_podcast_episode(call: Call) -> Document:
    song = await call.song()
    await call.ctx.services.get(PODCASTS).remove_episode(call.user, song.id)
    return {}


@endpoint("downloadPodcastEpisode", access="guest")
async def download_podcast_episode(call: Call) -> Document:
    song = await call.song()
    await call.ctx.services.get(PODCASTS).episode(call.user, song.id)
    call.ctx.jobs.spawn(_fetch(call.ctx.services.get(PLAYER), song))
    return {}


async def _fetch(player: Player, song: Song) -> None:
    async with player.whole(song):  # which leaves it in the cache
        pass
