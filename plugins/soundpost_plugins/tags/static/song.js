import { api, checkbox, checkField, form, h, newsLine, panel, saveAndTell, t } from "soundpost";
import { TAG_NOTE, tagForm } from "./form.js";

const OF_RADIOS = ["title", "artist", "album", "genre"];

export function tagsPanel(song, fields) {
  const offered = fields.filter(({ name }) => song.type !== "radio" || OF_RADIOS.includes(name));
  const [inputs, rename, news] = [tagForm(offered, [song]), checkbox(), newsLine()];
  const path = `/songs/${song.id}`;

  async function save() {
    const edit = { ...inputs.edit(), ...(rename.checked && { rename_file: true }) };
    // With nothing new, a pending write is still tried again.
    await saveAndTell(song, news, () => api.put(`${path}/tags`, edit));
    inputs.show([await api.get(path)]);
    rename.checked = false;
  }

  const renaming = song.type === "local" && checkField(t("Name the file after the title"), rename);
  const editor = form(
    save,
    [inputs.element, renaming],
    h("button.button.primary", t("Save tags")),
    {
      isGuarded: true,
    },
  );
  return panel({ title: t("Tags"), note: TAG_NOTE }, editor, news);
}
