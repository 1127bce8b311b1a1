import { h } from "../core/dom.js";
import { t } from "../core/language.js";
import { currentPlace, go, link } from "../core/router.js";
import { recall, remember } from "../core/storage.js";
import { pagedRoute } from "../lists/pages.js";
import { songList } from "../lists/songs.js";
import { playList } from "../player/commands.js";
import { button, iconButton, select } from "../ui/controls.js";
import { openMenu } from "../ui/menu.js";
import { queueItems } from "./menus.js";
import { idsOf, playableInTurn } from "./songs.js";

/** Play, shuffle and a menu, for the songs that `ids()` gives. `items()` adds to the menu. */
export function playButtons(ids, { items = () => [], context, type } = {}) {
  const start = (shuffle) => async () => playList(await ids(), { shuffle, context });
  return [
    button(t("Play"), start(false), { kind: "primary", symbol: "play" }),
    button(t("Shuffle"), start(true), { symbol: "shuffle" }),
    menuButton(() => [...queueItems(ids, type), "-", ...items()]),
  ];
}

/** `items()` is asked each time that the menu opens. */
export function menuButton(items) {
  const more = iconButton("more", t("More"), () => openMenu(more, items()));
  return more;
}

export function hero(picture, title, lines, controls) {
  const notes = lines.map((line) => line && h("p.muted", line));
  return h("header.hero", picture, h("div", h("h1", title), notes), h(".actions", controls));
}

export const section = (title, content, aside) =>
  h("section.section", h("header", h("h2", title), aside), content);

/** `orders` maps a sort to `[name, order]`. The choice is in the address, and is remembered. */
export function sorting(name, usual, query) {
  const orders = query.q ? { relevance: [t("Best match"), "asc"], ...usual } : usual;
  const wishes = [query.sort, !query.q && recall(`sort:${name}`)];
  const known = wishes.find((each) => Object.hasOwn(orders, each));
  const sort = known ?? Object.keys(orders)[0];
  const names = Object.fromEntries(Object.entries(orders).map(([key, [label]]) => [key, label]));
  const control = select(t("Sort by"), names, sort, (chosen) => {
    if (!query.q) remember(`sort:${name}`, chosen);
    go(link(currentPlace().path, { ...query, sort: chosen }), { replace: true });
  });
  return { control, sort, order: orders[sort][1] };
}

/** The songs that pass a filter, as a list. */
export async function filteredSongs(filter, signal, context) {
  const source = await pagedRoute("/songs", "songs", filter, signal);
  source.ids = () => idsOf(filter);
  const ids = () => playableInTurn(filter);
  return { total: source.total, ids, element: songList({ source, ids, signal, context }).element };
}
