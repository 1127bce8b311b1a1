import { api } from "../core/api.js";
import { clock, date, facts, size } from "../core/format.js";
import { locale, t } from "../core/language.js";
import { sections } from "../plugins/slots.js";
import { openDialog } from "../ui/dialog.js";
import { creditLinks, definitions, tagFields, textOf } from "./fields.js";

const SHOWN_GROUPS = ["Work", "Release", "Details"];

export async function showSongInfo(id) {
  const [song, fields] = await Promise.all([api.get(`/songs/${id}`), tagFields()]);
  const open = new AbortController();
  const added = await sections("song-details", { song }, open.signal);
  await openDialog(song.title, () => [details(song, fields), added]);
  open.abort();
}

function details(song, fields) {
  const close = (event) => event.target.closest("dialog").close();
  const shown = fields.filter(({ group, type }) => SHOWN_GROUPS.includes(group) && type !== "flag");
  return definitions({
    [t("Artist")]: song.artist,
    [t("Album")]: facts(song.album, song.date || song.year),
    ...creditLinks(song.credits ?? [], fields, ["artist"], close),
    ...Object.fromEntries(shown.map((field) => [field.label, textOf(song, field)])),
    [t("Genre")]: song.genre,
    [t("Length")]: song.duration && clock(song.duration),
    [t("Audio")]: facts(
      (song.codec || song.format).toUpperCase(),
      song.bit_rate && `${song.bit_rate} kbit/s`,
      song.sample_rate && `${(song.sample_rate / 1000).toLocaleString(locale)} kHz`,
      song.bit_depth && t("{depth} bit", { depth: song.bit_depth }),
      song.channels &&
        ({ 1: t("mono"), 2: t("stereo") }[song.channels] ??
          t("{count} channels", { count: song.channels })),
      song.file_size && size(song.file_size),
    ),
    [t("File")]: song.file_path,
    [t("Address")]: song.type === "radio" && song.source_url,
    [t("Plays")]: song.play_count,
    [t("Added")]: date(song.added_at),
  });
}
