// Adding, readdressing and removing the songs that have no file here.
import {
  addResults,
  api,
  confirmDialog,
  field,
  formDialog,
  go,
  h,
  playList,
  refresh,
  reloadSong,
  showEdit,
  t,
} from "soundpost";
import { checkAddress } from "./addresses.js";

const LOSS = t(
  "Its hearts, ratings, plays and places in playlists go too, for everyone. Nothing changes at its source, and a mirror of that source would bring it back.",
);

export async function addLink(url) {
  const help = t("With an artist, it can be healed if the link dies.");
  const fields = [
    field(t("Title"), h("input", { name: "title", required: true, value: fileName(url) })),
    field(t("Artist"), h("input", { name: "artist" }), help),
  ];
  async function submit(values) {
    await checkAddress(url, "remote");
    return addResults([{ ...values, url }]);
  }
  const ids = await formDialog(t("Add a song"), fields, t("Add and play"), submit);
  if (ids) await playList(ids);
}

function fileName(url) {
  try {
    return decodeURIComponent(new URL(url).pathname.split("/").at(-1)).replace(/\.\w+$/, "");
  } catch {
    return "";
  }
}

async function readdress(id) {
  const { title, source_url } = await api.get(`/songs/${id}`);
  const input = h("input", { name: "url", type: "url", required: true, value: source_url });
  const help = t("The song then plays from this address, and keeps its names, hearts and plays.");
  async function submit({ url }) {
    if (url === source_url) return;
    await checkAddress(url, "remote");
    await api.put(`/songs/${id}`, { title, url });
    await reloadSong(id);
  }
  const address = field(t("Address"), input, help);
  if (await formDialog(t("Change the address of {title}", { title }), address, t("Save"), submit))
    refresh();
}

/** Resolves to whether they were removed. */
async function remove(question, ids) {
  if (!(await confirmDialog(question, LOSS, t("Remove")))) return false;
  await api.post("/songs/batch-delete", { ids });
  await Promise.all(ids.map(showEdit));
  return true;
}

export function remoteSongItems({ id, type, title }) {
  const removeIt = async () => (await remove(t("Remove {title}?", { title }), [id])) && refresh();
  return (
    type === "remote" && [
      [t("Change its address"), () => readdress(id)],
      [t("Remove from the library"), removeIt],
    ]
  );
}

export function remoteAlbumItems({ name, songs = [] }) {
  const ids = songs.filter(({ type }) => type === "remote").map(({ id }) => id);
  const removeAll = async () =>
    (await remove(t("Remove {name}?", { name }), ids)) && go("#/albums", { replace: true });
  const removeSome = async () =>
    (await remove(
      t("Remove {count} remote song of {name}?|Remove {count} remote songs of {name}?", {
        count: ids.length,
        name,
      }),
      ids,
    )) && refresh();
  if (!ids.length) return [];
  return ids.length === songs.length
    ? [[t("Remove from the library"), removeAll]]
    : [[t("Remove its remote songs"), removeSome]];
}
