import {
  albumTile,
  api,
  artistRow,
  emptyState,
  h,
  heading,
  link,
  may,
  playableInTurn,
  rows,
  section,
  sections,
  songList,
  t,
  whole,
} from "soundpost";

export async function searchView({ query, signal }) {
  const keyword = query.q?.trim();
  const hasSources = may("add_remote_songs");
  if (!keyword && !hasSources) {
    return emptyState("search", t("Search the library"), t("Type a song, an album or an artist."));
  }
  if (!keyword) {
    const advice = t("Type a song, an album or an artist, or paste a link.");
    return emptyState("search", t("Search the library and the sources"), advice);
  }
  if (/^https?:\/\/\S+$/i.test(keyword)) {
    const found = await sections("link", { url: keyword }, signal);
    if (found.hasChildNodes()) return found;
  }
  // Equal matches come oldest first, so that an album that is found is not played backwards.
  const filter = { keyword, sort: "relevance", order: "asc" };
  const [songs, albums, artists, others, elsewhere] = await Promise.all([
    api.get("/songs", { ...filter, limit: 6 }, signal),
    api.get("/albums", { ...filter, limit: 6 }, signal),
    api.get("/artists", { keyword, limit: 3 }, signal),
    sections("search", { keyword }, signal),
    sections("search-elsewhere", { keyword }, signal),
  ]);
  const group = (title, path, { total, limit }, content) => {
    const all = h(
      "a.muted",
      { href: link(path, { q: keyword }) },
      t("All {count}", { count: total }),
    );
    return total > 0 && section(title, content, total > limit && all);
  };
  const songRows = songList({
    source: whole(songs.songs),
    ids: () => playableInTurn(filter),
    signal,
  });
  const isEmpty = !(songs.total || albums.total || artists.total || others.hasChildNodes());
  return [
    heading(`“${keyword}”`, isEmpty && t("Nothing in the library matches.")),
    group(t("Songs"), "/songs", songs, songRows.element),
    group(t("Albums"), "/albums", albums, h(".shelf", albums.albums.map(albumTile))),
    group(
      t("Artists"),
      "/artists",
      artists,
      rows(whole(artists.artists), artistRow, t("Artists"), signal),
    ),
    others,
    elsewhere,
  ];
}
