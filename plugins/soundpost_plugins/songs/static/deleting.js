// Deleting local songs from the disk.
import { api, formDialog, go, h, refresh, showEdit, t } from "soundpost";

const isLocal = ({ type }) => type === "local";

/** Resolves to whether they were deleted. A merged song has several files, so each is asked for. */
async function erase(name, ids) {
  const lists = await Promise.all(ids.map((id) => api.get(`/songs/${id}/copies`)));
  const files = lists
    .flatMap(({ copies }) => copies)
    .filter((copy) => copy.file_path && !copy.missing);
  const paths = [...new Set(files.map((copy) => copy.file_path))];
  const count = paths.length;
  const warning = [
    h("p", t("Deleting from the disk cannot be undone.")),
    h(
      "p",
      t("Hearts, ratings, plays and places in playlists go too, unless a duplicate takes them."),
    ),
    paths.map((path) => h("p.path.quoted", path)),
  ];
  const send = () => api.post("/songs/batch-delete", { ids, delete_files: true });
  const action = t("Delete {count} file|Delete {count} files", { count });
  if (!(await formDialog(t("Delete {name}?", { name }), warning, action, send, "danger"))) {
    return false;
  }
  await Promise.all(ids.map(showEdit));
  return true;
}

export function localSongItems(song) {
  const eraseIt = async () => (await erase(song.title, [song.id])) && refresh();
  return isLocal(song) && [[t("Delete the files"), eraseIt]];
}

export function localAlbumItems({ name, songs = [] }) {
  const ids = songs.filter(isLocal).map(({ id }) => id);
  const leave = ids.length < songs.length ? refresh : () => go("#/albums", { replace: true });
  const eraseAll = async () => (await erase(name, ids)) && leave();
  return ids.length ? [[t("Delete the files"), eraseAll]] : [];
}
