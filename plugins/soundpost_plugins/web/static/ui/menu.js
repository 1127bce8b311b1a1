import { h } from "../core/dom.js";
import { t } from "../core/language.js";
import { navigated } from "../core/router.js";

const MARGIN = 8;

/**
 * Show `[label, action]` items by an element or a point. Falsy items are left out, "-" is a divider, an
 * element is shown as it is, and a promise of more items is filled in when they come.
 */
export function openMenu(anchor, items) {
  function entry(item) {
    if (item === "-") return h("hr");
    if (item instanceof Element) return asItems(item);
    if (item instanceof Promise) return late(item);
    const onclick = () => {
      menu.close();
      return item[1]();
    };
    return h("button", { type: "button", role: "menuitem", onclick }, item[0]);
  }
  function late(promise) {
    const gap = new Comment();
    promise.then((more) => {
      gap.replaceWith(...more.filter(Boolean).map(entry));
      place(menu, box);
    });
    return gap;
  }
  const box = anchor instanceof Element ? anchor.getBoundingClientRect() : anchor;
  const list = h("div", { role: "menu", onkeydown: moveFocus }, items.filter(Boolean).map(entry));
  const onclick = ({ target }) => (target === menu || target.closest("button")) && menu.close();
  const closing = h("button.closing", { type: "button" }, t("Close"));
  const menu = h("dialog.menu", { "aria-label": t("Menu"), onclick }, list, closing);
  const open = new AbortController();
  navigated.listen((_place, how) => how?.isRefresh || menu.close(), open.signal);
  menu.addEventListener("close", () => {
    open.abort();
    menu.remove();
  });
  document.body.append(menu);
  menu.showModal();
  place(menu, box);
}

/** A menu holds only items, so an element's buttons become those. */
function asItems(element) {
  for (const each of element.querySelectorAll("button")) {
    each.role = each.ariaPressed ? "menuitemradio" : "menuitem";
    [each.ariaChecked, each.ariaPressed] = [each.ariaPressed, null];
  }
  return element;
}

function place(menu, box) {
  const { offsetWidth: width, offsetHeight: height } = menu;
  const fitsBelow = box.bottom + height + MARGIN < innerHeight;
  const top = fitsBelow ? box.bottom : box.top - height;
  const left = box.width ? box.right - width : Math.min(box.left, innerWidth - width - MARGIN);
  menu.style.setProperty("--left", `${Math.max(MARGIN, left)}px`);
  menu.style.setProperty("--top", `${Math.max(MARGIN, top)}px`);
}

function moveFocus(event) {
  const items = [...event.currentTarget.querySelectorAll("button")];
  const now = items.indexOf(document.activeElement);
  const next = { ArrowDown: now + 1, ArrowUp: now - 1, Home: 0, End: -1 }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  items.at(next % items.length).focus();
}
