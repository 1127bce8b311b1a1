import { creditLinks, definitions, facts, h, section, songList, t, textOf, whole } from "soundpost";
import { workAddress } from "./works.js";

/** Neighbours that have the same key. */
function runs(songs, keyOf) {
  const found = [];
  for (const song of songs) {
    const key = keyOf(song);
    if (!found.length || found.at(-1).key !== key) found.push({ key, songs: [] });
    found.at(-1).songs.push(song);
  }
  return found;
}

/** An album's songs, under the subtitles of their discs and the names of their works. */
export function albumSongs(album, { number, ...options }) {
  const places = new Map(album.songs.map((song, index) => [song.id, index]));
  const list = (songs) =>
    songList({
      ...options,
      source: whole(songs),
      isAlbum: true,
      number: (song) => number(song, places.get(song.id)),
    }).element;
  // Some taggers give every song a work, which then only repeats its title.
  const workOf = (song) => {
    const hasParts = song.movement || album.songs.some((s) => s !== song && s.work === song.work);
    return song.work && hasParts ? facts(song.work, song.composer) : "";
  };
  const subtitles = album.disc_subtitles;
  return runs(album.songs, (song) => subtitles && (song.disc || 1)).map(({ key, songs }) => [
    key && h("h2.disc-title", facts(t("Disc {number}", { number: key }), subtitles[key])),
    runs(songs, workOf).map(({ key: work, songs: parts }, index) =>
      work
        ? [workTitle(parts[0]), list(parts.map(asMovement))]
        : [index > 0 && h("hr.work-end"), list(parts)],
    ),
  ]);
}

function workTitle({ work, composer, credits = [] }) {
  const href = workAddress(work, credits.find(({ role }) => role === "composer")?.artist_id);
  return h("h3.work-title", h("a", { href }, work), composer && h("span.muted", composer));
}

const asMovement = (song) => ({ ...song, title: song.movement || song.title });

export function albumCredits(album, fields) {
  const release = fields.filter(({ name, group }) => group === "Release" && name !== "compilation");
  const shown = {
    ...creditLinks(album.credits, fields, ["artist"]),
    [t("Date")]: album.date?.includes("-") && album.date,
    ...Object.fromEntries(release.map((field) => [field.label, textOf(album, field)])),
  };
  return (
    Object.values(shown).some(Boolean) && section(t("Credits and release"), definitions(shown))
  );
}
