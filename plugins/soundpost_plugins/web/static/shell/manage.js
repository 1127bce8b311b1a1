import { h } from "../core/dom.js";
import { t } from "../core/language.js";
import { entriesOf, partsChanged, routeOf } from "../core/parts.js";
import { isUnder } from "../core/router.js";
import { tabs } from "../ui/controls.js";

/** What `draw(path)` gives, under the tabs of Manage. An editor that no tab leads to has none. */
export async function inManage(wanted, draw, signal) {
  const path = /^\/manage\/?$/.test(wanted) ? (entriesOf("manage")[0]?.path ?? wanted) : wanted;
  const content = await draw(path);
  if (routeOf(path) && !entriesOf("manage").some((entry) => isUnder(entry.path, path))) {
    return h(".manage", content);
  }
  let shown = strip(path);
  partsChanged.listen((slot) => {
    if (slot !== "navigation") return;
    const old = shown;
    shown = strip(path);
    old.replaceWith(shown);
  }, signal);
  return h(".manage", shown, content);
}

function strip(path) {
  const link = (entry) => [entry.name, `#${entry.path}`, isUnder(entry.path, path)];
  const element = tabs(t("Manage"), entriesOf("manage").map(link));
  element.hidden = !element.children.length;
  // On a phone the strip is wider than the screen.
  new ResizeObserver(() => {
    const current = element.querySelector("[aria-current]");
    if (!current) return;
    element.scrollLeft = current.offsetLeft - (element.clientWidth - current.offsetWidth) / 2;
  }).observe(element);
  return element;
}
