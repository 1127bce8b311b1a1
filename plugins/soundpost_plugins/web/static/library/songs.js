import { api } from "../core/api.js";
import { t } from "../core/language.js";
import { navigated } from "../core/router.js";
import { marked, withMarks } from "./marks.js";

const BATCH = 100;
const known = new Map();

// Another view may have edited or deleted them.
navigated.listen(() => known.clear());
marked.listen(() => {
  for (const song of known.values()) withMarks("song", song);
});

export const idsOf = async (query) => (await api.get("/songs/ids", query)).ids;

/** The ids that pass a filter, less radios: one would never let the queue go on. */
export async function playableInTurn(filter) {
  const [ids, radios] = await Promise.all([idsOf(filter), idsOf({ type: "radio" })]);
  const endless = new Set(radios);
  return ids.filter((id) => !endless.has(id));
}

/** A merged song gives the one that was kept, and one that has left a stand-in that `isGone`. */
export async function lookUp(ids) {
  const { songs, merged } = await api.post("/songs/lookup", { ids });
  for (const id of ids) known.set(id, { id, title: t("No longer in the library"), isGone: true });
  for (const song of songs) known.set(song.id, song);
  for (const [id, kept] of Object.entries(merged)) known.set(Number(id), known.get(kept));
  return ids.map((id) => known.get(id));
}

export const songById = async (id) => known.get(id) ?? (await lookUp([id]))[0];

/** A list's source, for the ids that `current()` gives. */
export function songsByIds(current) {
  return {
    get total() {
      return current().length;
    },
    ids: current,
    has: (index) => known.has(current()[index]),
    at: (index) => known.get(current()[index]),
    load: (index) => lookUp(current().slice(Math.max(0, index - BATCH / 2), index + BATCH)),
  };
}
