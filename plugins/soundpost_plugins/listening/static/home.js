import {
  albumTile,
  api,
  button,
  facts,
  h,
  playList,
  resumeSong,
  section,
  songList,
  t,
  whole,
} from "soundpost";
import { allBookmarks } from "./bookmarks.js";

const [ROWS, TILES, QUEUED] = [4, 6, 50];
const IDLE_DAYS = 90;

/** A book is more than one file, so the books plugin shows those. */
export async function continueListening({ signal }) {
  const all = (await allBookmarks(signal)).filter(({ song }) => song.kind !== "audiobook");
  if (!all.length) return null;
  const list = songList({
    source: whole(all.slice(0, ROWS).map(({ song }) => song)),
    label: t("Continue listening"),
    signal,
    play: (index) => resumeSong(all[index].song.id, all[index].position),
    byline: (song, index) => facts(all[index].comment, song.artist),
  });
  const more = all.length > ROWS && h("a.muted", { href: "#/bookmarks" }, t("See all"));
  return section(t("Continue listening"), list.element, more);
}

export async function recentlyPlayed({ signal }) {
  const latest = { sort: "played_at", order: "desc", limit: TILES };
  const played = (await api.get("/albums", latest, signal)).albums.filter(
    (each) => each.play_count,
  );
  const more = h("a.muted", { href: "#/history" }, t("See all"));
  return (
    played.length > 0 && section(t("Recently played"), h(".shelf", played.map(albumTile)), more)
  );
}

export async function forgottenFavourites({ signal }) {
  const wanted = { starred: true, kind: "music", idle_days: IDLE_DAYS, limit: QUEUED };
  const drawn = await api.get("/songs/random", wanted, signal);
  const songs = drawn.songs.filter(({ type }) => type !== "radio");
  if (!songs.length) return null;
  const ids = () => songs.map(({ id }) => id);
  const title = t("Forgotten favorites");
  const list = songList({ source: whole(songs.slice(0, ROWS)), ids, label: title, signal });
  return section(
    title,
    list.element,
    button(t("Play"), () => playList(ids()), { symbol: "play" }),
  );
}
