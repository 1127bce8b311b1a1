import { go, h, lazy, t, tagFields } from "soundpost";
import { coverPanel } from "./cover.js";
import { pendingPanel } from "./pending.js";
import { tagsPanel } from "./song.js";

export default function (page) {
  page.section("song-editor", songPanels, { order: 10 });
  page.section("library", ({ signal }) => pendingPanel(signal), { order: 10 });
  page.route(
    "/manage/album/:id",
    lazy(() => import("./album.js")),
  );
  const edit = ({ id }) => [[t("Edit"), () => go(`#/manage/album/${id}`)]];
  page.menu("album", edit, { access: "administrator", order: 220 });
}

const songPanels = async ({ song, signal }) => [
  song.type === "local" && pendingPanel(signal, song.id),
  h(".song-edit", tagsPanel(song, await tagFields()), coverPanel(song)),
];
