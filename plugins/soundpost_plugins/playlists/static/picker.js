import { api, button, facts, field, form, go, h, openDialog, showMarks, t, toast } from "soundpost";
import { idsInPlaylist, isFavourites, nameOf, starredNow } from "./entries.js";

/** Those that the user may add songs to. */
export async function openPlaylists(type) {
  const { playlists } = await api.get("/playlists", { type, limit: 0 });
  const open = playlists.filter((each) => each.may !== "listen" && !each.smart);
  return open.map((each) => ({ ...each, name: nameOf(each) }));
}

export async function addToPlaylist(ids, type = "normal") {
  const open = await openPlaylists(type);
  const playlist = await openDialog(t("Add to a playlist"), (close) => {
    const choice = (each) =>
      h(
        "button",
        { onclick: () => close(each) },
        h(
          "span.clip",
          facts(each.name, each.may === "add" && t("by {owner}", { owner: each.owner })),
        ),
        h("span.muted", each.song_count),
      );
    const create = async ({ name }) => close(await api.post("/playlists", { name, type }));
    const name = field(
      t("New playlist"),
      h("input", { name: "name", required: true, autocomplete: "off" }),
    );
    return [
      h(".choices", open.map(choice)),
      form(create, name, h("button.button.primary", t("Create"))),
    ];
  });
  if (playlist) await addTo(playlist, ids);
}

export async function addTo(playlist, ids) {
  const there = new Set(await idsInPlaylist(playlist.id));
  const again = ids.filter((id) => there.has(id)).length;
  const repeats = again
    ? !isFavourites(playlist) && (await askToRepeat(playlist, again, ids.length))
    : new Set(ids).size < ids.length;
  if (repeats === undefined) return;
  const body = { song_ids: ids, repeats };
  const { added, skipped } = await api.post(`/playlists/${playlist.id}/songs`, body);
  const news = t("Added {count} song to {name}|Added {count} songs to {name}", {
    count: added,
    name: playlist.name,
  });
  toast(
    skipped
      ? t("{news}; {count} already there or of another kind", { news, count: skipped })
      : news,
    {
      action: [t("Open"), () => go(`#/playlists/${playlist.id}`)],
    },
  );
  if (isFavourites(playlist)) showMarks("song", await idsInPlaylist(playlist.id), starredNow());
}

/** Resolves to whether to add them again, or to undefined if nothing is to be added. */
function alreadyIn({ name }, count, total) {
  if (total === 1) return t("This song is already in {name}.", { name });
  if (count === total) return t("These songs are already in {name}.", { name });
  return t(
    "{count} of these songs is already in {name}.|{count} of these songs are already in {name}.",
    { count, name },
  );
}

function askToRepeat(playlist, again, total) {
  return openDialog(t("Add again?"), (close) =>
    h(
      ".form",
      h("p", alreadyIn(playlist, again, total)),
      h(
        ".actions",
        button(t("Cancel"), () => close()),
        again < total && button(t("Add only the new"), () => close(false)),
        button(t("Add again"), () => close(true), { kind: "primary" }),
      ),
    ),
  );
}
