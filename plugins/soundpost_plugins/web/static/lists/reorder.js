import { h } from "../core/dom.js";
import { t } from "../core/language.js";
import { iconButton } from "../ui/controls.js";

const EDGE = 60;
const FASTEST_SCROLL = 24;

export function moved(items, from, to) {
  const result = [...items];
  result.splice(to, 0, ...result.splice(from, 1));
  return result;
}

/** Menu items that do what dragging does. */
export function moveItems(index, total, move) {
  const [canRise, canSink] = [index > 0, index < total - 1];
  return [
    canRise && [t("Move up"), () => move(index, index - 1)],
    canSink && [t("Move down"), () => move(index, index + 1)],
    canRise && [t("Move to the top"), () => move(index, 0)],
    canSink && [t("Move to the bottom"), () => move(index, total - 1)],
  ];
}

/** A handle that moves a row by mouse, finger or arrow keys. */
export function grip(name, index, total, move) {
  const handle = iconButton("grip", t("Move {name} (drag, or use the arrow keys)", { name }));
  handle.classList.add("grip");
  handle.addEventListener("keydown", (event) => {
    const to = index + { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (Number.isNaN(to)) return;
    event.preventDefault();
    if (to >= 0 && to < total) return move(index, to);
  });
  handle.addEventListener("pointerdown", (event) => {
    if (event.button === 0) drag(event, index, total, move);
  });
  return handle;
}

function drag(start, from, total, move) {
  const handle = start.currentTarget;
  const [cell, list, scroller] = [".cell", ".virtual", ".view"].map((s) => handle.closest(s));
  const rowHeight = list.offsetHeight / total;
  const marker = list.appendChild(h(".drop-marker"));
  const dragging = new AbortController();
  let pointer = start.clientY;
  let to = from;

  function follow() {
    const depth = pointer - list.getBoundingClientRect().top;
    to = Math.max(0, Math.min(total - 1, Math.floor(depth / rowHeight)));
    marker.style.top = `${(to > from ? to + 1 : to) * rowHeight}px`;
    cell.style.translate = `0 ${depth - (from + 0.5) * rowHeight}px`;
  }

  function scrollAtEdges() {
    if (!handle.isConnected) finish(false);
    if (dragging.signal.aborted) return;
    const { top, bottom } = scroller.getBoundingClientRect();
    const beyond = Math.min(0, pointer - top - EDGE) + Math.max(0, pointer - bottom + EDGE);
    if (to < total - 1 || beyond < 0) scroller.scrollTop += Math.min(FASTEST_SCROLL, beyond / 3);
    follow();
    requestAnimationFrame(scrollAtEdges);
  }

  function finish(isDropped) {
    dragging.abort();
    marker.remove();
    cell.classList.remove("dragged");
    cell.style.translate = "";
    if (isDropped && to !== from) return move(from, to);
  }

  const on = (name, listener) =>
    handle.addEventListener(name, listener, { signal: dragging.signal });
  on("pointermove", (event) => {
    pointer = event.clientY;
    follow();
  });
  on("pointerup", () => finish(true));
  on("pointercancel", () => finish(false));
  on("keydown", (event) => event.key === "Escape" && finish(false));
  handle.setPointerCapture(start.pointerId);
  handle.focus({ preventScroll: true }); // the list keeps a focused row, however far it scrolls
  cell.classList.add("dragged");
  scrollAtEdges();
}
