// Keeping the keyboard's place when the control that has it is drawn anew, or goes.
import { h } from "../core/dom.js";
import { t } from "../core/language.js";

const CONTROLS = "a[href], button, input, select, textarea, summary";
const PASSING = "dialog, .toasts, .selection, .offer, .skips";

/** The control that had the focus last: in the page, and in whatever lies over it. */
const last = { page: null, passing: null };

const nameOf = ({ tagName, ariaLabel, name, textContent }) =>
  `${tagName} ${ariaLabel || name || textContent}`;
const isUsable = (each) => each.isConnected && !each.disabled && each.checkVisibility();

function note(event) {
  const [element, ...around] = event.composedPath();
  const place = { element, around, name: nameOf(element) };
  if (element.closest(PASSING)) last.passing = place;
  else Object.assign(last, { page: place, passing: null });
}

/** The control itself, or its like in the nearest part of the page that is still there. */
function successorOf({ element, around, name }) {
  if (isUsable(element)) return element;
  const part = around.find((each) => each.isConnected);
  if (part === document.body) return null;
  const twin = [...part.querySelectorAll(CONTROLS)].find((each) => nameOf(each) === name);
  return twin && isUsable(twin) ? twin : part.closest("dialog[open]");
}

function restore() {
  const { activeElement: active } = document;
  const had = last.passing ?? last.page;
  if (!had || (active !== document.body && active !== had.element) || isUsable(had.element)) return;
  const found = [last.passing, last.page].filter(Boolean).map(successorOf).find(Boolean);
  (found ?? document.querySelector("main"))?.focus({ preventScroll: true });
}

export function keepFocus() {
  document.addEventListener("focusin", note);
  const changes = { subtree: true, childList: true, attributeFilter: ["hidden", "disabled"] };
  new MutationObserver(restore).observe(document.body, changes);
}

/** The first stops of Tab, which lead past the navigation and past a long list. */
export function skips() {
  const skip = (label, selector) => {
    const onclick = () => document.querySelector(selector).focus();
    return h("button.button.primary", { type: "button", onclick }, label);
  };
  return h(
    "nav.skips",
    { "aria-label": t("Skip") },
    skip(t("Skip to the content"), "main"),
    skip(t("Skip to the player"), ".player .toggle"),
  );
}
