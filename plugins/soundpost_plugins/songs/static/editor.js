import { api, clock, facts, h, heading, sections, size, songEdited, t } from "soundpost";
import { copiesPanel } from "./copies.js";

export default async function songView({ params, signal }) {
  const song = await api.get(`/songs/${encodeURIComponent(params.id)}`, undefined, signal);
  const [title, about] = [h("span"), h("span.path")];
  function describe({ title: name, file_path, format, duration, file_size, type }) {
    title.textContent = name;
    const where = type === "local" ? file_path : type === "radio" ? t("Radio") : t("Remote song");
    const sound = [format?.toUpperCase(), duration && clock(duration)];
    about.textContent = facts(where, ...sound, file_size && size(file_size));
  }
  describe(song);
  songEdited.listen(async () => describe(await api.get(`/songs/${song.id}`)), signal);
  const [added, copies] = await Promise.all([
    sections("song-editor", { song }, signal),
    copiesPanel(song, signal),
  ]);
  return [heading(title, about), added, copies];
}
