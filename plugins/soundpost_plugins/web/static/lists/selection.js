// The songs that are selected in the view. An album has a list for each disc, so it spans lists.

import { fill, h } from "../core/dom.js";
import { t } from "../core/language.js";
import { navigated } from "../core/router.js";
import { queueItems } from "../library/menus.js";
import { playList } from "../player/commands.js";
import { menuItems } from "../plugins/slots.js";
import { button, iconButton } from "../ui/controls.js";
import { openMenu } from "../ui/menu.js";

/** Each list, as `{ element, source, items(indexes) }`, with its selected ids by index. */
const lists = new Map();
let anchor = null;
let clearings = 0;

const total = () => [...lists.values()].reduce((sum, chosen) => sum + chosen.size, 0);
const indexesIn = (list) => [...lists.get(list).keys()].sort((a, b) => a - b);
const isBefore = (a, b) => a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING;
const inOrder = () =>
  [...lists.keys()]
    .filter(({ element }) => element.isConnected)
    .sort((a, b) => (isBefore(a.element, b.element) ? -1 : 1));

export const isSelecting = () => total() > 0;
export const isSelected = (list, index) => Boolean(lists.get(list)?.has(index));
/** Without the grey rows, which can only be moved or taken out of their own list. */
export const selectedIds = () =>
  inOrder().flatMap((list) =>
    indexesIn(list)
      .filter((index) => !(list.source.has(index) && list.source.at(index)?.isGone))
      .map((index) => lists.get(list).get(index)),
  );

export function makeSelectable(list, signal) {
  lists.set(list, new Map());
  signal.addEventListener("abort", () => lists.delete(list));
}

export function toggle(list, index, id) {
  if (!lists.has(list)) return;
  if (!lists.get(list).delete(index)) lists.get(list).set(index, id);
  anchor = { list, index };
  show();
}

/** Select all from the row that was last chosen to this one. */
export function extendTo(list, index) {
  const order = inOrder();
  const ends = [anchor ?? { list, index }, { list, index }];
  const [from, to] = ends.toSorted(
    (a, b) => order.indexOf(a.list) - order.indexOf(b.list) || a.index - b.index,
  );
  anchor = ends[0];
  return add(
    order
      .slice(order.indexOf(from.list), order.indexOf(to.list) + 1)
      .map((each) => [
        each,
        each === from.list ? from.index : 0,
        each === to.list ? to.index + 1 : each.source.total,
      ]),
  );
}

export const selectAll = () => add(inOrder().map((list) => [list, 0, list.source.total]));

/** Rows that were never in view are asked for, by their ids alone if the source can give those. */
async function add(ranges) {
  const turn = clearings;
  for (const [list, first, end] of ranges) {
    const { source } = list;
    let ids;
    for (let index = first; index < end; index++) {
      if (!source.has(index)) {
        if (source.ids) ids ??= await source.ids();
        else await source.load(index);
        if (turn !== clearings || !lists.has(list)) return;
      }
      const id = source.has(index) ? source.at(index)?.id : ids?.[index];
      if (id) lists.get(list).set(index, id);
    }
  }
  show();
}

export function clearSelection() {
  for (const chosen of lists.values()) chosen.clear();
  anchor = null;
  clearings++;
  show();
}

export function showSelected(list, row) {
  const isOn = isSelected(list, Number(row.dataset.index));
  row.classList.toggle("selected", isOn);
  const song = row.querySelector(".song");
  song.ariaPressed = isSelecting() ? String(isOn) : null;
  song.ariaLabel = isSelecting()
    ? t("Select {title}", { title: row.dataset.title })
    : t("Play {title}", { title: row.dataset.title });
}

function show() {
  for (const list of lists.keys()) {
    for (const row of list.element.querySelectorAll(".row")) showSelected(list, row);
  }
  fill(amount, t("{count} song selected|{count} songs selected", { count: total() }));
  if (!isSelecting()) bar.remove();
  else if (!bar.isConnected) document.querySelector(".view").before(bar);
}

export function openActions(anchor) {
  const ids = selectedIds();
  const involved = inOrder().filter((list) => lists.get(list).size);
  const own = involved.length === 1 ? (involved[0].items?.(indexesIn(involved[0])) ?? []) : [];
  const play = [t("Play"), () => playList(ids)];
  const items = [play, ...queueItems(() => ids), "-", ...menuItems("selection", { ids })];
  openMenu(anchor, ids.length || !own.length ? [...items, "-", ...own] : own);
}

const amount = h("strong", { role: "status" });
const more = button(t("Actions"), () => openActions(more), { kind: "primary" });
const bar = h(
  "section.selection",
  { "aria-label": t("Selection") },
  amount,
  button(t("All"), selectAll),
  more,
  iconButton("close", t("Clear the selection"), clearSelection),
);

navigated.listen(clearSelection);
addEventListener("keydown", ({ key }) => {
  if (key === "Escape" && isSelecting() && !document.querySelector("dialog[open]"))
    clearSelection();
});
