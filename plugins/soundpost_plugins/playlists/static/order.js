// The order of the playlists, which is each user's own.
import {
  api,
  button,
  cover,
  go,
  grip,
  h,
  heading,
  moved,
  refresh,
  t,
  toastError,
  virtualList,
  whole,
} from "soundpost";
import { nameOf } from "./entries.js";

export async function orderView({ signal }) {
  const { playlists: all } = await api.get("/playlists", { limit: 0 }, signal);
  let playlists = all.filter((each) => !each.pinned_at);
  let saving = Promise.resolve();

  function move(from, to) {
    playlists = moved(playlists, from, to);
    list.redraw(to);
    const shifted = playlists.slice(Math.min(from, to), Math.max(from, to) + 1);
    const save = () => api.put("/playlists/reorder", { playlist_ids: shifted.map(({ id }) => id) });
    saving = saving.then(save).catch((error) => {
      toastError(error);
      refresh();
    });
  }

  const render = (playlist, index) =>
    h(
      ".row.playlists-place",
      grip(nameOf(playlist), index, playlists.length, move),
      cover(
        playlist.cover_url,
        96,
        playlist.type === "radio" ? "radio" : "playlist",
        nameOf(playlist),
      ),
      h("span.title.clip", nameOf(playlist)),
    );
  const source = { ...whole(playlists), at: (index) => playlists[index] };
  const list = virtualList({ source, render, label: t("Playlists"), signal });
  const done = button(t("Done"), () => saving.then(() => go("#/playlists")), { kind: "primary" });
  const note = t(
    "Drag them by their handles. Pinned playlists stay at the top, and are not listed here.",
  );
  return [heading(t("Reorder the playlists"), note, done), list.element];
}
