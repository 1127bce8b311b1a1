import { api, formDialog, h, t } from "soundpost";

const MOST_SONGS = 10_000;
const MOST_PAGES = 2000;
const UNASKED = 500;

/** The songs of a source's folder and of all those in it, in order. `tell` hears of the progress. */
export async function gather(route, top, tell, signal) {
  const [songs, seen, waiting] = [new Map(), new Set(), [top ?? ""]];
  let pages = 0;
  try {
    while (waiting.length) {
      const path = waiting.shift();
      if (seen.has(path)) continue;
      seen.add(path);
      const inside = [];
      let cursor;
      do {
        tell(t("Found {count} song so far…|Found {count} songs so far…", { count: songs.size }));
        const page = await api.get(route, { path, cursor }, signal);
        for (const song of page.results) songs.set(song.dedup_key || song.source_data, song);
        inside.push(...page.folders.map((folder) => folder.path));
        cursor = page.next_cursor;
        if (songs.size > MOST_SONGS || ++pages > MOST_PAGES) {
          throw new Error(t("This is too much to add at once. Choose a folder inside it."));
        }
      } while (cursor);
      waiting.unshift(...inside);
    }
  } finally {
    tell("");
  }
  if (!songs.size) throw new Error(t("There are no songs in this folder."));
  if (songs.size > UNASKED && !(await isWanted(songs.size))) {
    throw new DOMException("Called off", "AbortError");
  }
  return [...songs.values()];
}

const isWanted = (total) =>
  formDialog(
    t("Add {count} song?|Add {count} songs?", { count: total }),
    h("p", t("They all join the library.")),
    t("Add"),
    () => true,
  );
