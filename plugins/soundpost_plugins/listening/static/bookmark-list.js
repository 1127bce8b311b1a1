import {
  emptyState,
  facts,
  heading,
  marked,
  refresh,
  resumeSong,
  songList,
  t,
  whole,
} from "soundpost";
import { allBookmarks } from "./bookmarks.js";

export async function bookmarksView({ signal }) {
  const bookmarks = await allBookmarks(signal);
  marked.listen((_kind, values) => "position" in values && refresh(), signal);
  if (!bookmarks.length) {
    const advice = t("Choose “Bookmark this place” in the menu of the song that plays.");
    return emptyState("bookmark", t("No bookmarks yet"), advice);
  }
  const list = songList({
    source: whole(bookmarks.map(({ song }) => song)),
    signal,
    play: (index) => resumeSong(bookmarks[index].song.id, bookmarks[index].position),
    byline: (song, index) => facts(bookmarks[index].comment, song.artist),
  });
  return [
    heading(t("Bookmarks"), t("{count} bookmark|{count} bookmarks", { count: bookmarks.length })),
    list.element,
  ];
}
