import { api, lazy, may, t } from "soundpost";

const sharesView = lazy(() => import("./list.js"), "sharesView");
const shareForm = lazy(() => import("./sharing.js"), "shareForm");
const showLink = lazy(() => import("./sharing.js"), "showLink");

export default function (page) {
  page.route("/shares", sharesView);
  page.navigation(t("Shared links"), "/shares", { symbol: "link", access: "share", order: 60 });
  const options = { access: "share", order: 50 };
  page.menu("song", (song) => song.type !== "radio" && items("songs", song), options);
  page.menu("album", (album) => items("album", album), options);
  page.menu("playlist", (playlist) => mayShare(playlist) && items("playlist", playlist), options);
}

const mayShare = (playlist) =>
  playlist.type !== "radio" && (playlist.may === "edit" || may("administrator"));

function items(kind, { id, name, title = name }) {
  const create = (values) => api.post("/shares", { kind, ids: [id], ...values });
  const share = async () => {
    const made = await shareForm(t("Share {title}", { title }), null, t("Make a link"), create);
    if (made) showLink(made);
  };
  return [[t("Share"), share]];
}
