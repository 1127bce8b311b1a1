import {
  api,
  facts,
  h,
  heading,
  idsOf,
  link,
  linkRow,
  menuItems,
  playButtons,
  rows,
  songCount,
  songList,
  songsByIds,
  t,
  whole,
} from "soundpost";
import { emptyLibrary } from "./empty.js";

const nameOf = (path) => path.split(/[\\/]/).at(-2) || t("Folders");

export async function foldersView({ query, signal }) {
  const { path, parent, folders, song_ids } = await api.get(
    "/folders",
    { path: query.path },
    signal,
  );
  if (!folders.length && !song_ids.length) return emptyLibrary(signal);
  const items = () => menuItems("folder", { path });
  const own = () => song_ids;
  const all = () => idsOf({ path_prefix: path, type: "local", sort: "id", order: "asc" });
  const total = folders.reduce((sum, folder) => sum + folder.song_count, song_ids.length);
  const note = facts(
    folders.length && t("{count} folder|{count} folders", { count: folders.length }),
    songCount(total),
  );
  const render = (folder) =>
    linkRow(
      link("/folders", { path: folder.path }),
      "folder",
      folder.name,
      songCount(folder.song_count),
    );
  return [
    parent !== null &&
      h("a.up", { href: link("/folders", { path: parent }) }, `‹ ${nameOf(parent)}`),
    heading(
      parent === null ? t("Folders") : nameOf(path),
      note,
      playButtons(folders.length ? all : own, { items }),
    ),
    rows(whole(folders), render, t("Folders"), signal),
    songList({ source: songsByIds(own), ids: own, signal }).element,
  ];
}
