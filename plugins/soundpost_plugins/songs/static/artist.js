import {
  albumCount,
  albumTile,
  api,
  cover,
  facts,
  filteredSongs,
  grid,
  heading,
  hero,
  markButtons,
  menuItems,
  pagedRoute,
  playButtons,
  rows,
  section,
  sections,
  songCount,
  t,
  whole,
} from "soundpost";
import { workRow } from "./works.js";

const GROUPS = {
  album: t("Albums"),
  ep: t("EPs"),
  single: t("Singles"),
  live: t("Live"),
  compilation: t("Compilations"),
  soundtrack: t("Soundtracks"),
  remix: t("Remixes"),
  demo: t("Demos"),
  other: t("Other releases"),
  appears_on: t("Appears on"),
  composed: t("Composed"),
};
const holdings = ({ album_count, song_count }) =>
  facts(album_count && albumCount(album_count), song_count && songCount(song_count));

export async function artistView({ params, signal }) {
  const [artist, songs, works] = await Promise.all([
    api.get(`/artists/${encodeURIComponent(params.id)}`, {}, signal),
    filteredSongs({ credited: params.id, sort: "album", order: "asc" }, signal),
    pagedRoute("/works", "works", { composer_id: params.id }, signal),
  ]);
  const grouped = Object.groupBy(artist.albums, (album) => album.group);
  const albums = Object.entries(GROUPS).map(
    ([group, title]) =>
      grouped[group] && section(title, grid(whole(grouped[group]), albumTile, title, signal)),
  );
  const [intro, below] = await Promise.all(
    ["artist-intro", "artist"].map((name) => sections(name, { artist }, signal)),
  );
  const items = () => menuItems("artist", artist);
  const controls = [
    songs.total > 0 && playButtons(songs.ids, { items }),
    markButtons("artist", artist),
  ];
  return [
    artist.cover_url
      ? hero(cover(artist.cover_url, 400, "artist"), artist.name, [holdings(artist)], controls)
      : heading(artist.name, holdings(artist), ...controls),
    intro,
    ...albums,
    below,
    works.total > 0 && section(t("Works"), rows(works, workRow, t("Works"), signal)),
    songs.total > 0 && section(t("Songs"), songs.element),
  ];
}
