import {
  api,
  button,
  facts,
  field,
  formDialog,
  fromServer,
  go,
  grid,
  h,
  heading,
  iconButton,
  inList,
  may,
  me,
  pagedRoute,
  sections,
  songCount,
  t,
  tile,
  toast,
} from "soundpost";
import { idsInPlaylist, nameOf } from "./entries.js";
import { showUnmatched } from "./unmatched.js";

export function playlistFields({ name, description } = {}) {
  return [
    field(
      t("Name"),
      h("input", { name: "name", value: name, required: true, autocomplete: "off" }),
    ),
    field(t("Description"), h("textarea", { name: "description", value: description })),
  ];
}

async function create() {
  const submit = (values) => api.post("/playlists", values);
  const made = await formDialog(t("New playlist"), playlistFields(), t("Create"), submit);
  if (made) go(`#/playlists/${made.id}`);
}

/** Whose it is, or for one's own who else sees it. */
export function audienceOf({ owner, may: right, labels, contributors, public: isPublic }) {
  if (labels.includes("auto_created")) return t("from the library");
  if (right !== "edit" && owner !== me.name) return t("by {owner}", { owner });
  if (isPublic) return t("visible to all");
  return contributors.length > 0 && t("with {names}", { names: inList(contributors) });
}

async function upload() {
  const accept = ".m3u,.m3u8,.pls,.xspf,.nsp";
  const input = h("input", { name: "file", type: "file", accept, required: true });
  const submit = ({ file }) => {
    const body = new FormData();
    body.set("file", file);
    return api.post("/playlists/upload", body, { file_name: file.name });
  };
  const fields = field(t("M3U, PLS, XSPF or NSP file"), input);
  const made = await formDialog(t("Import a playlist"), fields, t("Import"), submit);
  if (!made) return;
  if (made.unmatched.length) await showUnmatched(made.unmatched);
  for (const warning of made.warnings ?? []) toast(fromServer(warning));
  go(`#/playlists/${made.playlist.id}`);
}

const playlistTile = (playlist) =>
  tile({
    href: `#/playlists/${playlist.id}`,
    name: nameOf(playlist),
    note: facts(
      playlist.type === "radio"
        ? t("{count} radio|{count} radios", { count: playlist.song_count })
        : songCount(playlist.song_count),
      playlist.smart && t("smart"),
      audienceOf(playlist),
      playlist.pinned_at && t("pinned"),
      playlist.labels.includes("hidden") && t("hidden"),
    ),
    picture: playlist.cover_url,
    symbol: playlist.type === "radio" ? "radio" : "playlist",
    ids: () => idsInPlaylist(playlist.id),
  });

export async function playlistsView({ query, signal }) {
  const [playlists, all] = await Promise.all([
    pagedRoute("/playlists", "playlists", { exclude_labels: query.hidden && "none" }, signal),
    api.get("/playlists", { exclude_labels: "none", limit: 1 }, signal),
  ]);
  const hidden = all.total - playlists.total;
  const add = may("member") && button(t("New playlist"), create, { symbol: "plus" });
  const others = add && [
    button(t("New smart playlist"), () => go("#/playlists/new/rules")),
    button(t("Import"), upload),
  ];
  return [
    heading(
      t("Playlists"),
      t("{count} playlist|{count} playlists", { count: playlists.total }),
      add,
      others,
      playlists.total > 1 &&
        iconButton("reorder", t("Reorder the playlists"), () => go("#/playlists/order")),
    ),
    await sections("playlists", {}, signal),
    grid(playlists, playlistTile, t("Playlists"), signal),
    hidden > 0 &&
      h(
        "a.button",
        { href: "#/playlists?hidden=1" },
        t("Show {count} hidden playlist|Show {count} hidden playlists", { count: hidden }),
      ),
  ];
}
