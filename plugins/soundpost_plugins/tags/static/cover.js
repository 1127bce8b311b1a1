import {
  actionButton,
  api,
  button,
  confirmDialog,
  field,
  fill,
  formDialog,
  h,
  icon,
  mediaUrl,
  newsLine,
  notice,
  panel,
  saveAndTell,
  t,
} from "soundpost";

// In base64, this just fits in the largest request.
const LARGEST_MIB = 11;
const IMAGES = "image/jpeg,image/png,image/gif,image/webp,image/bmp";

export function coverPanel(song) {
  const isLocal = song.type === "local";
  const [frame, news] = [h(".cover-frame"), newsLine()];
  const picker = h("input", { type: "file", accept: IMAGES, hidden: true, onchange: upload });
  const choose = button(t("Choose a picture…"), () => picker.click());
  const remove = actionButton(t("Remove"), clear);

  function show({ cover_url }, edition) {
    const src = mediaUrl(cover_url, { w: 600, edition });
    const onerror = () => fill(frame, icon("warning"), t("The cover cannot be loaded"));
    fill(
      frame,
      src ? h("img", { src, alt: t("The cover"), onerror }) : [icon("album"), t("No cover")],
    );
    remove.hidden = !src;
  }

  async function save(edit) {
    const path = `/songs/${song.id}`;
    const send = isLocal
      ? () => api.put(`${path}/tags`, edit)
      : async () => api.put(path, { title: (await api.get(path)).title, ...edit });
    const answer = await saveAndTell(song, news, send);
    show(answer.song ?? (await api.get(path)), Date.now());
  }

  async function upload() {
    const [file] = picker.files;
    if (!file) return;
    try {
      if (file.size > LARGEST_MIB * 2 ** 20)
        throw new Error(t("It is over {size} MiB.", { size: LARGEST_MIB }));
      await save({ cover_data: await dataUrl(file) });
    } catch (error) {
      fill(
        news,
        notice(
          "bad",
          t("{name} was not used. {reason}", { name: file.name, reason: error.message }),
        ),
      );
    }
    picker.value = "";
  }

  function fetchFromAddress() {
    const input = h("input", { name: "cover_url", type: "url", required: true });
    return formDialog(
      t("Cover from an address"),
      field(t("Address of a picture"), input),
      t("Use it"),
      save,
    );
  }

  async function clear() {
    const consequence = isLocal
      ? t("The picture is taken out of the song's file. A picture in its folder stays on disk.")
      : t("The song is shown without one.");
    if (!(await confirmDialog(t("Remove the cover?"), consequence, t("Remove")))) return;
    await save(isLocal ? { clear_cover: true } : { cover_url: "" });
  }

  show(song);
  const address = button(t("From an address…"), fetchFromAddress);
  const actions = h(".actions", isLocal && [choose, picker], address, remove);
  return panel({ title: t("Cover") }, frame, actions, news);
}

function dataUrl(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
