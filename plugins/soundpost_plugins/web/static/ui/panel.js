import { h } from "../core/dom.js";
import { fromServer, locale } from "../core/language.js";

/** A titled part of a view. `beside` is shown to the right of the title. */
export function panel({ title, note, beside }, ...content) {
  const words = h("div", h("h2", title), note && h("p.muted", note));
  const top = h("header", words, h(".actions", beside));
  return h("section.panel", { "aria-label": title }, top, content);
}

export const panelRows = (entries) => h("ul.rows", entries);

export const panelRow = (words, ...controls) =>
  h("li", h(".wording", words), h(".actions", controls));

/** Numbers with their names, from `{ name: value }`. */
export function figures(values) {
  const pairs = Object.entries(values).map(([name, value]) =>
    h("div", h("dt", name), h("dd", value.toLocaleString(locale))),
  );
  return h("dl.figures", pairs);
}

/** A line that opens to show more. */
export const fold = (summary, ...content) => h("details.fold", h("summary", summary), content);

/** A name of the server's, such as "daily_limit", as "Daily limit" in the user's language. */
export const inWords = (name, note) =>
  fromServer(
    name.replaceAll("_", " ").replace(/^./, (c) => c.toUpperCase()),
    note,
  );
