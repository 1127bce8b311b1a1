import { fill, h } from "../core/dom.js";
import { t } from "../core/language.js";
import { entriesOf, partsChanged } from "../core/parts.js";
import { currentPlace, go, isUnder, navigated } from "../core/router.js";
import { icon } from "../ui/icons.js";
import { openMenu } from "../ui/menu.js";

const MANAGE = { name: t("Manage"), path: "/manage", symbol: "manage" };
const MOST_TABS = 4;

/** On a phone the first `isTab` entries are shown, and the rest go under "More". */
export function navigation() {
  const element = h("nav.navigation", { "aria-label": t("Main") });
  const brand = h("a.brand", { href: "#/" }, icon("logo"), "Soundpost");
  const more = h("button.entry.tab.more", { onclick: showOthers }, icon("menu"), t("More"));

  function showOthers() {
    const others = [...element.querySelectorAll("a.entry:not(.tab)")];
    openMenu(
      more,
      others.map((each) => [each.textContent, () => go(each.hash)]),
    );
  }

  function draw() {
    const manage = entriesOf("manage").length ? [MANAGE] : [];
    const groups = [entriesOf("library"), entriesOf("personal"), manage];
    const tabs = groups
      .flat()
      .filter(({ isTab }) => isTab)
      .slice(0, MOST_TABS);
    const entry = (each) =>
      h(
        tabs.includes(each) ? "a.entry.tab" : "a.entry",
        { href: `#${each.path}` },
        icon(each.symbol),
        each.name,
      );
    const shown = groups.map((group) => group.length > 0 && h(".group", group.map(entry)));
    fill(element, brand, shown, more);
    markCurrent();
  }

  function markCurrent() {
    const { path } = currentPlace();
    const entries = [...element.querySelectorAll("a.entry")];
    const fitting = entries.filter((each) => isUnder(each.hash, `#${path}`));
    const nearest = fitting.sort((a, b) => b.hash.length - a.hash.length)[0];
    const current = nearest ?? (path === "/" && entries[0]);
    for (const each of entries) each.ariaCurrent = each === current ? "page" : null;
    more.ariaCurrent = element.querySelector("a.entry[aria-current]:not(.tab)") && "true";
  }

  partsChanged.listen((slot) => slot === "navigation" && draw());
  navigated.listen(markCurrent);
  draw();
  return element;
}
