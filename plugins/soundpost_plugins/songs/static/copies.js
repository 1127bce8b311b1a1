import {
  api,
  audioOf,
  button,
  checkbox,
  checkField,
  clock,
  facts,
  formDialog,
  fromServer,
  go,
  h,
  named,
  panel,
  panelRow,
  panelRows,
  refresh,
  size,
  t,
  toast,
  verdict,
} from "soundpost";
import { mergeInto } from "./merge.js";

const NOTE = t("The song plays from the first of these that works.");

const placeOf = ({ file_path, source }) =>
  file_path || source.source_url || facts(source.plugin_entry_path, source.dedup_key);

export async function copiesPanel(song, signal) {
  const { copies } = await api.get(`/songs/${song.id}/copies`, undefined, signal);
  const hasSeveral = copies.filter(({ status }) => status === "own").length > 1;
  const entries = copies.map((copy) => {
    const isOwn = copy.status === "own";
    const control = (label, work) =>
      named(
        `${label} ${placeOf(copy)}`,
        button(`${label}…`, () => work(song, copy)),
      );
    return panelRow(
      describe(copy),
      isOwn && hasSeveral && control(t("Split off"), split),
      (!isOwn || hasSeveral) && control(t("Remove"), remove),
    );
  });
  const beside = button(t("Merge with another song…"), () => mergeInto(song));
  return panel({ title: t("Copies"), note: NOTE, beside }, h(".song-copies", panelRows(entries)));
}

function describe(copy) {
  const sound = [copy.duration && clock(copy.duration), copy.file_size && size(copy.file_size)];
  return [
    h(
      "header",
      h("strong", audioOf(copy) || t("Remote")),
      copy.in_use && verdict("good", t("In use")),
      copy.missing && verdict("caution", t("Missing")),
      copy.damage && verdict("bad", t("Damaged")),
      copy.status !== "own" &&
        verdict("plain", copy.status === "rejected" ? t("Rejected substitute") : t("Substitute")),
      copy.pinned && verdict("plain", t("Pinned")),
    ),
    h("p.path", placeOf(copy)),
    h("p.muted", facts(copy.title, copy.artist, copy.album, ...sound)),
    copy.damage && h("p", fromServer(copy.damage)),
  ];
}

async function split(song, copy) {
  const words = [
    h("p.path.quoted", placeOf(copy)),
    h(
      "p",
      t(
        "It becomes a song of its own. The playlist places, star, rating, plays and bookmark stay with {title}.",
        { title: song.title },
      ),
    ),
  ];
  const send = () => api.post(`/songs/${song.id}/copies/${copy.id}/split`);
  const made = await formDialog(t("Split this copy off?"), words, t("Split it off"), send);
  if (!made) return;
  toast(t("{title} is a song of its own", { title: made.title }), {
    action: [t("Open"), () => go(`#/manage/song/${made.id}`)],
  });
  // The page may have been opened by the id that the copy now has back.
  go(`#/manage/song/${song.id}`, { replace: true });
  refresh();
}

async function remove(song, copy) {
  const erase = checkbox();
  const help = t("A file that stays becomes a song of its own at the next scan.");
  const words = [
    h("p.path.quoted", placeOf(copy)),
    h(
      "p",
      t(
        "{title} keeps its other copies, and its playlist places, star, rating, plays and bookmark.",
        { title: song.title },
      ),
    ),
    copy.file_path && !copy.missing && checkField(t("Delete the file for good"), erase, help),
  ];
  const send = () =>
    api.delete(`/songs/${song.id}/copies/${copy.id}`, { delete_files: erase.checked });
  if (!(await formDialog(t("Remove this copy?"), words, t("Remove"), send, "danger"))) return;
  const path = placeOf(copy);
  toast(erase.checked ? t("Deleted {path}", { path }) : t("Removed {path}", { path }));
  refresh();
}
