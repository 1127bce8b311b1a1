import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { fromServer } from "../core/language.js";

let known;

/** The server's table of fields, with labels in the user's language. It is asked for once. */
export async function tagFields() {
  known ??= (await api.get("/fields")).fields.map((field) => ({
    ...field,
    label: fromServer(field.label, "field"),
  }));
  return known;
}

/** A field of a song as text, such as "3/12" for a position. */
export function textOf(song, { name, type, total }) {
  const value = type === "decimal" ? song[name] : song[name] || "";
  return `${value ?? ""}${value && song[total] ? `/${song[total]}` : ""}`;
}

/** Credits as `{ "Composer": [links] }`, without the roles in `except`. */
export function creditLinks(credits, fields, except, onclick) {
  const roles = fields.filter(({ name, is_role }) => is_role && !except.includes(name));
  const linksOf = (role) =>
    artistLinks(
      credits.filter((credit) => credit.role === role),
      onclick,
    );
  const pairs = roles.map(({ name, label }) => [label, linksOf(name)]);
  return Object.fromEntries(pairs.filter(([, links]) => links.length));
}

export const artistLinks = (credits, onclick) =>
  credits.map(({ artist_id, name, part }, index) => [
    index > 0 && ", ",
    h("a.artist", { href: `#/artists/${artist_id}`, onclick }, name),
    part && ` (${part})`,
  ]);

export function definitions(pairs) {
  const shown = Object.entries(pairs).filter(([, value]) => value);
  return h(
    "dl.details",
    shown.map(([name, value]) => [h("dt", name), h("dd", value)]),
  );
}
