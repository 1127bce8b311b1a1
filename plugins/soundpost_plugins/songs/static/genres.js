import {
  albumCount,
  albumTile,
  facts,
  filteredSongs,
  grid,
  heading,
  idsOf,
  menuItems,
  pagedRoute,
  playButtons,
  songCount,
  t,
  tabs,
  tile,
} from "soundpost";
import { emptyLibrary } from "./empty.js";

const addressOf = (genre) => `#/genres/${encodeURIComponent(genre)}`;
const filterOf = (genre) => ({ genre, sort: "album", order: "asc" });

export async function genresView({ signal }) {
  const genres = await pagedRoute(
    "/songs/facets",
    "facets",
    { field: "genre", sort: "name" },
    signal,
  );
  if (!genres.total) return emptyLibrary(signal);
  const render = (genre) =>
    tile({
      href: addressOf(genre.value),
      name: genre.value,
      note: songCount(genre.count),
      picture: genre.cover_url,
      symbol: "genre",
      ids: () => idsOf(filterOf(genre.value)),
    });
  return [
    heading(t("Genres"), t("{count} genre|{count} genres", { count: genres.total })),
    grid(genres, render, t("Genres"), signal),
  ];
}

export async function genreView({ params: { name }, query, signal }) {
  const context = { context_type: "genre", context_key: name };
  const [albums, songs] = await Promise.all([
    pagedRoute("/albums", "albums", { genre: name, sort: "artist", order: "asc" }, signal),
    filteredSongs(filterOf(name), signal, context),
  ]);
  const showsSongs = query.show === "songs" || !albums.total;
  const note = facts(albumCount(albums.total), songCount(songs.total));
  return [
    heading(
      name,
      note,
      playButtons(songs.ids, { context, items: () => menuItems("genre", { name }) }),
    ),
    tabs(t("Show"), [
      [t("Albums"), addressOf(name), !showsSongs],
      [t("Songs"), `${addressOf(name)}?show=songs`, showsSongs],
    ]),
    showsSongs ? songs.element : grid(albums, albumTile, t("Albums"), signal),
  ];
}
