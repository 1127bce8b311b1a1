import { api, checkbox, checkField, edited, formDialog, h, t } from "soundpost";

/** Ask who may see a playlist and who may add to it, and `save` that. */
export async function chooseAudience(playlist, save) {
  const { names } = await api.get("/playlists/people");
  const everyone = checkbox({ checked: playlist.public });
  const boxes = [...new Set([...names, ...playlist.contributors])] // one may be a guest by now
    .filter((name) => name !== playlist.owner)
    .map((name) => checkbox({ value: name, checked: playlist.contributors.includes(name) }));
  const fields = [
    h("fieldset.ticks", h("legend", t("Who can listen")), checkField(t("Everyone here"), everyone)),
    boxes.length > 0 &&
      h(
        "fieldset.ticks",
        h("legend", t("Who can listen and add songs")),
        boxes.map((box) => checkField(box.value, box)),
      ),
    h("p.muted", t("With nothing ticked, it is private.")),
  ];
  const read = () => ({
    public: everyone.checked,
    contributors: boxes.filter((box) => box.checked).map((box) => box.value),
  });
  const shown = read();
  return formDialog(t("Who can see it"), fields, t("Save"), () => save(edited(shown, read())));
}
