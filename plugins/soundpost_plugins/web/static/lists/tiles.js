import { h } from "../core/dom.js";
import { albumCount, facts, songCount } from "../core/format.js";
import { t } from "../core/language.js";
import { idsOf } from "../library/songs.js";
import { playList } from "../player/commands.js";
import { iconButton } from "../ui/controls.js";
import { cover } from "../ui/cover.js";
import { icon } from "../ui/icons.js";
import { draggable } from "./dragging.js";
import { virtualList } from "./virtual.js";

export function tile({ href, name, note, picture, symbol, ids }) {
  const play =
    ids && iconButton("play", t("Play {name}", { name }), async () => playList(await ids()));
  const words = [h("span.title.clip", { title: name }, name), h("span.note.clip", note)];
  const link = h("a", { href }, cover(picture, 400, symbol, name), words);
  const type = symbol === "radio" ? "radio" : "normal";
  return h(".tile", ids ? draggable(link, () => ({ name, ids, type })) : link, play);
}

export function albumTile(album) {
  return tile({
    href: `#/albums/${album.id}`,
    name: album.name,
    note: facts(album.artist, album.year),
    picture: album.cover_url,
    symbol: "album",
    ids: () => idsOf({ album_id: album.id, sort: "track", order: "asc" }),
  });
}

export const grid = (source, render, label, signal) =>
  virtualList({ source, render, label, signal, kind: "tiles" }).element;

/** A row that leads somewhere, such as an artist or a folder. */
export function linkRow(href, symbol, name, note, picture) {
  const words = h("span.words", h("span.title.clip", name), note && h("span.byline", note));
  return h("a.row.link", { href }, cover(picture, 100, symbol, name), words, icon("chevron"));
}

export function artistRow({ id, name, album_count, song_count, cover_url }) {
  const note = facts(album_count && albumCount(album_count), song_count && songCount(song_count));
  return linkRow(`#/artists/${id}`, "artist", name, note, cover_url);
}

export const rows = (source, render, label, signal) =>
  virtualList({ source, render, label, signal }).element;
