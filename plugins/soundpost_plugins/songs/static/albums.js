import {
  albumCount,
  albumTile,
  api,
  artistLinks,
  cover,
  facts,
  go,
  grid,
  h,
  hasRoute,
  heading,
  hero,
  length,
  markButtons,
  menuItems,
  pagedRoute,
  playButtons,
  sections,
  songCount,
  sorting,
  t,
  tagFields,
} from "soundpost";
import { albumCredits, albumSongs } from "./album-parts.js";
import { emptyLibrary } from "./empty.js";

const ORDERS = {
  added_at: [t("Recently added"), "desc"],
  name: [t("Name"), "asc"],
  artist: [t("Artist"), "asc"],
  year: [t("Year"), "desc"],
  play_count: [t("Most played"), "desc"],
  rating: [t("Rating"), "desc"],
};

export async function albumsView({ query, signal }) {
  const { control, sort, order } = sorting("albums", ORDERS, query);
  const albums = await pagedRoute("/albums", "albums", { sort, order, keyword: query.q }, signal);
  if (!albums.total && !query.q) return emptyLibrary(signal);
  const note = facts(albumCount(albums.total), query.q && `“${query.q}”`);
  return [heading(t("Albums"), note, control), grid(albums, albumTile, t("Albums"), signal)];
}

export async function albumView({ params, signal }) {
  const album = await api.get(`/albums/${encodeURIComponent(params.id)}`, {}, signal);
  // With the books plugin off, it is shown as any album is.
  const book = `/books/${album.id}`;
  if (album.kind === "audiobook" && hasRoute(book)) return go(`#${book}`, { replace: true });
  const ids = () => album.songs.map((song) => song.id);
  const context = { context_type: "album", context_key: album.name };
  const hasDiscs = album.songs.some((song) => song.disc > 1);
  const number = (song, index) =>
    `${hasDiscs ? `${song.disc || 1}·` : ""}${Number.parseInt(song.track, 10) || song.track_label || index + 1}`;
  const artist = artistLinks(album.credits.filter(({ role }) => role === "album_artist"));
  const about = facts(album.year, album.genre, songCount(album.song_count), length(album.duration));
  // A song names its artist only where that is not the album's.
  const byline = (song) => (song.artist === album.artist ? "" : song.artist);
  const items = () => menuItems("album", album);
  const picture = cover(album.cover_url, 400, "album", album.name);
  return [
    hero(
      picture,
      album.name,
      [artist, about],
      [playButtons(ids, { context, items }), markButtons("album", album)],
    ),
    album.description && description(album.description),
    albumSongs(album, { ids, signal, context, number, byline }),
    albumCredits(album, await tagFields()),
    await sections("album", { album }, signal),
  ];
}

/** The services that write these ask to be credited. */
function description({ text, source, url }) {
  const link = { href: url, target: "_blank", rel: "noreferrer" };
  const credit = /^https?:\/\//.test(url) ? h("a", link, source) : source;
  return h("p.description.muted", text, source && [" ", t("(Source: {name})", { name: credit })]);
}
