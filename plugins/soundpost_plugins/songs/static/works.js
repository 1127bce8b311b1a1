import {
  albumCount,
  albumTile,
  api,
  emptyState,
  facts,
  filteredSongs,
  grid,
  heading,
  link,
  linkRow,
  pagedRoute,
  playButtons,
  rows,
  section,
  songCount,
  t,
  tabs,
} from "soundpost";

const COMPOSERS = {
  title: t("Composers"),
  amount: (count) => t("{count} composer|{count} composers", { count }),
  none: t("No composers"),
  advice: t("They appear here once songs have a composer among their tags."),
};
const WORKS = {
  title: t("Works"),
  amount: (count) => t("{count} work|{count} works", { count }),
  none: t("No works"),
  advice: t("They appear here once songs have a work among their tags."),
};

export const workAddress = (name, composer) => link("/work", { name, composer });

export function workRow({ name, composer, composer_id, song_count, album_count }) {
  const note = facts(composer, album_count && albumCount(album_count), songCount(song_count));
  return linkRow(workAddress(name, composer_id), "song", name, note);
}

/** The heading of the composers and of the works, or what to say when there are none. */
export function composersOrWorks(noun, list, render, signal) {
  const { title, amount, none, advice } = noun === "work" ? WORKS : COMPOSERS;
  return [
    heading(title, amount(list.total)),
    tabs(t("Show"), [
      [t("Composers"), "#/composers", noun === "composer"],
      [t("Works"), "#/composers/works", noun === "work"],
    ]),
    list.total ? rows(list, render, title, signal) : emptyState("song", none, advice),
  ];
}

export async function worksView({ signal }) {
  const works = await pagedRoute("/works", "works", {}, signal);
  return composersOrWorks("work", works, workRow, signal);
}

export async function workView({ query: { name, composer }, signal }) {
  const byDate = { work: name, artist_id: composer, sort: "date", order: "asc" };
  const [artist, albums, songs] = await Promise.all([
    composer && api.get(`/artists/${encodeURIComponent(composer)}`, {}, signal),
    pagedRoute("/albums", "albums", byDate, signal),
    filteredSongs({ work: name, credited: composer, sort: "album", order: "asc" }, signal),
  ]);
  return [
    heading(name, facts(artist?.name, songCount(songs.total)), playButtons(songs.ids)),
    albums.total > 0 && section(t("Recordings"), grid(albums, albumTile, t("Albums"), signal)),
    section(t("Songs"), songs.element),
  ];
}
