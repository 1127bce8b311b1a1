import { h } from "../core/dom.js";
import { clock, inList, songCount } from "../core/format.js";
import { t } from "../core/language.js";
import { favouriteButton, markBadges, rowRating } from "../library/marks.js";
import { songMenu } from "../library/menus.js";
import { playList } from "../player/commands.js";
import { player } from "../player/engine.js";
import { menuItems } from "../plugins/slots.js";
import { iconButton } from "../ui/controls.js";
import { cover } from "../ui/cover.js";
import { icon } from "../ui/icons.js";
import { openMenu } from "../ui/menu.js";
import { draggable } from "./dragging.js";
import { grip, moveItems } from "./reorder.js";
import * as selection from "./selection.js";
import { virtualList } from "./virtual.js";

let serial = 0;

/**
 * Songs as rows. `ids()` gives all of them, for the queue. `move(from, to)` makes the list
 * reorderable, `extraItems(index)` adds to a row's menu, and `isAlbum` shows each song's
 * `number(song, index)` for its cover. `selectionItems(indexes)` adds to a selection's menu.
 */
export function songList(options) {
  const { source, ids, signal, label = t("Songs"), move, extraItems, isAlbum, context } = options;
  const isCurrent = options.isCurrent ?? ((id) => id === player.song?.id);

  async function playFrom(song, index) {
    const all = await ids();
    // The library may have changed since this page of it was fetched.
    const start = all[index] === song.id ? index : all.indexOf(song.id);
    return start < 0 ? playList([song.id]) : playList(all, { start, context });
  }

  function render(song, index) {
    const toggle = () => selection.toggle(selectable, index, song.id);
    function onclick({ shiftKey, ctrlKey, metaKey }) {
      if (shiftKey) return selection.extendTo(selectable, index);
      if (ctrlKey || metaKey || selection.isSelecting()) return toggle();
      return options.play ? options.play(index) : playFrom(song, index);
    }
    function showMenu(anchor) {
      const own = [
        !selection.isSelected(selectable, index) && [t("Select"), toggle],
        ...(move ? moveItems(index, source.total, move) : []),
        ...(extraItems?.(index) ?? []),
      ];
      const others = song.isMissing ? menuItems("missing-song", song) : [];
      openMenu(anchor, [...(song.isGone ? others : songMenu(song)), "-", ...own]);
    }
    function oncontextmenu(event) {
      if (event.target.closest("a") || !matchMedia("(pointer: fine)").matches) return;
      event.preventDefault();
      const pointer = new DOMRect(event.clientX, event.clientY);
      (selection.isSelected(selectable, index) ? selection.openActions : showMenu)(pointer);
    }
    const name = t("More for {title}", { title: song.title });
    const more = iconButton("more", name, () => showMenu(more));
    const row = h(
      isAlbum ? ".row.in-album" : ".row",
      { oncontextmenu },
      move && grip(song.title, index, source.total, move),
      songButton(
        song,
        onclick,
        isAlbum && h("span.number", options.number(song, index)),
        options.byline?.(song, index),
      ),
      !isAlbum && h("span.album.clip", albumLink(song)),
      !song.isGone && rowRating(song),
      !song.isGone && favouriteButton("song", song),
      h("span.time", song.duration ? clock(song.duration) : ""),
      more,
    );
    Object.assign(row.dataset, { song: song.id, index, title: song.title });
    mark(row);
    selection.showSelected(selectable, row);
    draggable(row.querySelector(".song"), () => carried(song, index));
    return row;
  }

  function carried({ id, title, type }, index) {
    if (!selection.isSelected(selectable, index)) {
      return { name: title, ids: () => [id], type: type === "radio" ? "radio" : "normal" };
    }
    const chosen = selection.selectedIds();
    return { name: songCount(chosen.length), ids: () => chosen };
  }

  function mark(row) {
    row.ariaCurrent = isCurrent(Number(row.dataset.song), Number(row.dataset.index)) || null;
  }

  const list = virtualList({ source, render, label, signal });
  player.changed.listen(() => list.element.querySelectorAll(".row").forEach(mark), signal);
  const selectable = { element: list.element, source, items: options.selectionItems };
  selection.makeSelectable(selectable, signal);
  list.element.addEventListener("keydown", (event) => {
    if (event.key !== "a" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    return selection.selectAll();
  });

  function redraw(focusOn) {
    selection.clearSelection(); // its rows may have moved
    list.redraw(focusOn);
  }
  return { ...list, redraw };
}

export function songButton(song, onclick, leader, byline = song.artist) {
  const isRadio = song.type === "radio";
  const origin =
    song.type === "remote" &&
    h(
      "span.origin",
      { title: song.origin ? t("Healed") : t("Remote") },
      icon(song.origin ? "healed" : "globe"),
      inList([song.plugin_entry_path || t("link"), song.origin && t("healed")].filter(Boolean)),
    );
  // The title names the button, and the line under it describes it.
  const about = { id: `byline-${++serial}` };
  return h(
    "button.song",
    {
      type: "button",
      onclick,
      disabled: song.isMissing,
      "aria-label": t("Play {title}", { title: song.title }),
      "aria-describedby": about.id,
    },
    leader || cover(song.cover_url, 96, isRadio ? "radio" : "song"),
    h(
      "span.words",
      h("span.title.clip", song.title),
      h("span.byline", about, h("span.clip", byline), origin, song.id && markBadges(song)),
    ),
  );
}

export const albumLink = ({ album, album_id }) =>
  album_id && album ? h("a", { href: `#/albums/${album_id}` }, album) : album;
