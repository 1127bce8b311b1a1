import { api, h, heading, sections, t } from "soundpost";
import { cleaningPanel } from "./cleaning.js";
import { foldersPanel, readFolders } from "./folders.js";
import { scanPanel } from "./scan.js";

export default async function libraryView({ signal }) {
  const [progress, folders] = await Promise.all([
    api.get("/scan/progress", undefined, signal),
    readFolders(signal),
  ]);
  const settings = h("a.button", { href: "#/manage/plugins/scanner" }, t("Scanner settings"));
  const top = heading(t("Library"), t("Where your music is, and what was found there."), settings);
  if (!folders.length && !progress.local_song_count) return [top, foldersPanel(folders)];
  return [
    top,
    await sections("library", {}, signal),
    scanPanel(progress, signal),
    foldersPanel(folders),
    cleaningPanel(),
  ];
}
