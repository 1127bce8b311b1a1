import { go, h, lazy, t, tagFields } from "soundpost";

const coverPanel = lazy(() => import("./cover.js"), "coverPanel");
const pendingPanel = lazy(() => import("./pending.js"), "pendingPanel");
const tagsPanel = lazy(() => import("./song.js"), "tagsPanel");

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

async function songPanels({ song, signal }) {
  const [pending, ...editors] = await Promise.all([
    song.type === "local" && pendingPanel(signal, song.id),
    tagFields().then((fields) => tagsPanel(song, fields)),
    coverPanel(song),
  ]);
  return [pending, h(".song-edit", editors)];
}
