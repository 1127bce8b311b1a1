import {
  api,
  facts,
  fill,
  form,
  fromServer,
  h,
  heading,
  newsLine,
  notice,
  panel,
  showEdit,
  songCount,
  t,
  tagFields,
} from "soundpost";
import { TAG_NOTE, tagForm } from "./form.js";

const OUTCOMES = {
  written: ["good", t("Saved, and written to the files.")],
  unchanged: ["good", t("Saved. No file had to be changed.")],
  skipped: ["caution", t("Saved in the library, but not written to every file.")],
  failed: ["caution", t("Saved in the library, but not every file could be written at once.")],
};

export default async function albumEditView({ params, signal }) {
  let album = await api.get(`/albums/${encodeURIComponent(params.id)}`, undefined, signal);
  const fields = (await tagFields()).filter(({ name }) => name !== "title");
  const [inputs, news] = [tagForm(fields, album.songs), newsLine()];
  const [title, about, back] = [h("span"), h("span"), h("a.button", t("Back to the album"))];

  function describe() {
    title.textContent = album.name;
    about.textContent = facts(album.artist, songCount(album.songs.length));
    back.href = `#/albums/${album.id}`;
  }

  async function save() {
    fill(news);
    const saved = await api.put(`/albums/${album.id}/tags`, inputs.edit());
    const [tone, words] = OUTCOMES[saved.file_write];
    const reason = saved.file_write_reason && h("p.muted", fromServer(saved.file_write_reason));
    fill(news, notice(tone, h("p", words), reason));
    await Promise.all(album.songs.map(({ id }) => showEdit(id)));
    if (!saved.album_id) return;
    album = await api.get(`/albums/${saved.album_id}`);
    inputs.show(album.songs);
    describe();
  }

  describe();
  const editor = form(save, inputs.element, h("button.button.primary", t("Save tags")), {
    isGuarded: true,
  });
  const note = [t("What you change is given to every song."), " ", TAG_NOTE];
  return [heading(title, about, back), panel({ title: t("Tags"), note }, editor, news)];
}
