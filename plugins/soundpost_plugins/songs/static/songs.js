import { facts, filteredSongs, heading, playButtons, songCount, sorting, t } from "soundpost";
import { emptyLibrary } from "./empty.js";

const ORDERS = {
  added_at: [t("Recently added"), "desc"],
  title: [t("Title"), "asc"],
  artist: [t("Artist"), "asc"],
  album: [t("Album"), "asc"],
  year: [t("Year"), "desc"],
  play_count: [t("Most played"), "desc"],
  rating: [t("Rating"), "desc"],
};

export async function songsView({ query, signal }) {
  const { control, sort, order } = sorting("songs", ORDERS, query);
  const songs = await filteredSongs({ sort, order, keyword: query.q }, signal);
  if (!songs.total && !query.q) return emptyLibrary(signal);
  const note = facts(songCount(songs.total), query.q && `“${query.q}”`);
  return [heading(t("Songs"), note, playButtons(songs.ids), control), songs.element];
}
