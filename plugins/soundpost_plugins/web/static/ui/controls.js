import { fill, h } from "../core/dom.js";
import { icon } from "./icons.js";

/** `kind` is "primary", "danger" or nothing. */
export function button(label, onclick, { kind, symbol } = {}) {
  const selector = kind ? `button.button.${kind}` : "button.button";
  return h(selector, { type: "button", onclick }, symbol && icon(symbol), label);
}

export function iconButton(symbol, label, onclick) {
  return relabel(h("button.icon-button", { type: "button", onclick }), symbol, label);
}

export function relabel(element, symbol, label) {
  element.title = label;
  element.setAttribute("aria-label", label);
  if (element.dataset.symbol === symbol) return element;
  element.dataset.symbol = symbol;
  return fill(element, icon(symbol));
}

export function field(label, control, help) {
  return h("label.field", h("span", label), control, help && h("small", help));
}

/** `choices` maps values to their names. */
export function select(label, choices, value, onchoose) {
  const options = Object.entries(choices).map(([key, name]) => h("option", { value: key }, name));
  const onchange = (event) => onchoose(event.target.value);
  return h("select", { "aria-label": label, value, onchange }, options);
}

/** A view's title, with a line under it and its controls beside it. */
export function heading(title, note, ...controls) {
  const words = h("div", h("h1", title), note && h("p.muted", note));
  return h("header.heading", words, h(".actions", controls));
}

/** Links between the parts of a view, as `[name, href, isCurrent]`. */
export function tabs(label, entries) {
  const links = entries.map(([name, href, isCurrent]) =>
    h("a", { href, "aria-current": isCurrent ? "page" : null }, name),
  );
  return h("nav.tabs", { "aria-label": label }, links);
}

/**
 * A form that shows why `submit(values)` failed, and cannot be sent twice at once. With `isGuarded`,
 * the user is asked before leaving edits behind.
 */
export function form(submit, fields, buttons, { isGuarded = false } = {}) {
  const problem = h("p.problem", { role: "alert" });
  const setUnsaved = (isSo) => element.toggleAttribute("data-unsaved", isGuarded && isSo);
  const oninput = () => setUnsaved(true);
  const element = h("form.form", { onsubmit, oninput }, fields, problem, h(".actions", buttons));
  // The browser stops this try with its own words, so the last one's would mislead.
  element.addEventListener("invalid", () => problem.replaceChildren(), true);
  async function onsubmit(event) {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    problem.textContent = "";
    setUnsaved(false);
    try {
      await submit(Object.fromEntries(new FormData(element)));
    } catch (error) {
      setUnsaved(true);
      problem.textContent = error.message;
    }
    element.ariaBusy = null;
  }
  return element;
}

/** The values that differ from those shown. To send the rest could undo a change made elsewhere. */
export const edited = (shown, values) =>
  Object.fromEntries(
    Object.entries(values).filter(
      ([name, value]) => JSON.stringify(value) !== JSON.stringify(shown[name]),
    ),
  );
