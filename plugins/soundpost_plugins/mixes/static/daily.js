// The mixes on the home page. Each is drawn by the day, so a tile plays what its screen shows.
import {
  api,
  emptyState,
  h,
  hasRoute,
  heading,
  playButtons,
  section,
  songCount,
  songList,
  t,
  tile,
  whole,
} from "soundpost";

const TILES = 6;
const FEWEST_SONGS = 10;

const today = () => Math.floor((Date.now() / 60_000 - new Date().getTimezoneOffset()) / 1440);
const mixOf = async (start, signal) =>
  (await api.get("/mix", { ...start, seed: today() }, signal)).songs;
const idsIn = (songs) => songs.map(({ id }) => id);

const mixTile = (path, start, name, picture) =>
  tile({
    href: `#/mixes/${path}`,
    name,
    note: t("Mix"),
    picture,
    symbol: "shuffle",
    ids: async () => idsIn(await mixOf(start)),
  });

/** Few artists have a picture of their own, so one of their albums stands in. */
async function pictureOf({ id, cover_url }, signal) {
  if (cover_url) return cover_url;
  const { albums } = await api.get("/albums", { artist_id: id, limit: TILES }, signal);
  return albums.find((album) => album.cover_url)?.cover_url;
}

/** From the artists that one plays most, and then from the library's largest genres. */
export async function mixesSection({ signal }) {
  const [top, { facets }] = await Promise.all([
    hasRoute("/history")
      ? api.get("/plays/top/artist", { limit: TILES - 2 }, signal)
      : { items: [] },
    api.get("/songs/facets", { field: "genre", limit: TILES }, signal),
  ]);
  const pictures = await Promise.all(top.items.map(({ artist }) => pictureOf(artist, signal)));
  const tiles = [
    ...top.items.map(({ artist: { id, name } }, index) =>
      mixTile(`artist/${id}`, { artist_id: id }, name, pictures[index]),
    ),
    ...facets
      .filter((each) => each.value && each.count >= FEWEST_SONGS)
      .map(({ value: genre, cover_url }) =>
        mixTile(`genre/${encodeURIComponent(genre)}`, { genre }, genre, cover_url),
      ),
  ];
  return tiles.length > 0 && section(t("Mixes for you"), h(".shelf", tiles.slice(0, TILES)));
}

export async function artistMixView({ params: { id }, signal }) {
  const { name } = await api.get(`/artists/${encodeURIComponent(id)}`, {}, signal);
  return mixView(name, { artist_id: id }, signal);
}

export const genreMixView = ({ params: { genre }, signal }) => mixView(genre, { genre }, signal);

async function mixView(name, start, signal) {
  const songs = await mixOf(start, signal);
  if (!songs.length)
    return emptyState("shuffle", t("Nothing here"), t("There is nothing to mix with this."));
  const ids = () => idsIn(songs);
  return [
    heading(t("{name} mix", { name }), songCount(songs.length), playButtons(ids)),
    songList({ source: whole(songs), ids, signal }).element,
  ];
}
