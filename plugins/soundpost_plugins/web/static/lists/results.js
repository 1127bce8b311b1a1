import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { clock } from "../core/format.js";
import { t } from "../core/language.js";
import { queueItems } from "../library/menus.js";
import { playList } from "../player/commands.js";
import { iconButton, relabel } from "../ui/controls.js";
import { openMenu } from "../ui/menu.js";
import { toast } from "../ui/toast.js";
import { whole } from "./pages.js";
import { songButton } from "./songs.js";
import { rows } from "./tiles.js";

const added = new WeakSet();

/** Put a source's results in the library, and give their ids. Doing it twice does no harm. */
export async function addResults(results) {
  const { songs } = await api.post("/songs/remote", results);
  for (const result of results) added.add(result);
  return songs.map((song) => song.id);
}

export function resultRow(result) {
  const showAdded = () =>
    relabel(add, "check", t("{title} is in the library", { title: result.title }));
  const ids = async () => {
    const found = await addResults([result]);
    showAdded();
    return found;
  };
  const add = iconButton(
    "plus",
    t("Add {title} to the library", { title: result.title }),
    async () => {
      await ids();
      toast(t("{title} is in the library", { title: result.title }));
    },
  );
  if (added.has(result)) showAdded();
  const more = iconButton("more", t("More for {title}", { title: result.title }), () =>
    openMenu(more, queueItems(ids)),
  );
  return h(
    ".row",
    songButton({ ...result, type: "remote" }, async () => playList(await ids())),
    h("span.album.clip", result.album),
    add,
    h("span.time", result.duration ? clock(result.duration) : ""),
    more,
  );
}

export const resultList = (results, signal) =>
  rows(whole(results), resultRow, t("Results"), signal);
