import {
  api,
  clock,
  facts,
  field,
  formDialog,
  h,
  isSpoken,
  player,
  position,
  resumeSong,
  showMarks,
  t,
  toast,
  withMarks,
} from "soundpost";

export const allBookmarks = async (signal) => (await api.get("/bookmarks", {}, signal)).bookmarks;
const bookmarkOf = async (id) => (await allBookmarks()).find(({ song }) => song.id === id);

async function save(id, position, comment) {
  await api.put(`/bookmarks/${id}`, { position, comment });
  showMarks("song", [id], { position });
}

/** Bookmark the song that plays. A song has one bookmark, which keeps its note when it moves. */
export async function bookmarkHere() {
  const [{ song }, at] = [player, position()];
  if (!song || song.type === "radio") return;
  const old = (await bookmarkOf(song.id))?.comment;
  const moves = isSpoken(song);
  const note = field(
    t("Note (optional)"),
    h("input", { name: "comment", value: moves ? "" : old, autocomplete: "off" }),
    moves && t("This bookmark follows you as you listen. A note keeps its own time."),
  );
  const earlier =
    moves &&
    old &&
    field(t("Earlier notes"), h("input", { name: "kept", value: old, autocomplete: "off" }));
  const timed = (comment) => comment.trim() && `${clock(at)} ${comment.trim()}`;
  const submit = ({ comment, kept }) =>
    save(song.id, at, moves ? facts(kept, timed(comment)) : comment);
  await formDialog(
    t("Bookmark {title} at {time}", { title: song.title, time: clock(at) }),
    [note, earlier],
    t("Save"),
    submit,
  );
}

async function remove(id) {
  const old = await bookmarkOf(id);
  await api.delete(`/bookmarks/${id}`);
  showMarks("song", [id], { position: undefined });
  const action = old && [t("Undo"), () => save(id, old.position, old.comment)];
  toast(t("The bookmark is removed"), { action });
}

/** For a song's menu. */
export function bookmarkItems(song) {
  const { id, type, position: at } = withMarks("song", song);
  return [
    id === player.song?.id && type !== "radio" && [t("Bookmark this place"), bookmarkHere],
    at >= 0 && [t("Resume at {time}", { time: clock(at) }), () => resumeSong(id, at)],
    at >= 0 && [t("Remove the bookmark"), () => remove(id)],
  ];
}
