import { api, field, formDialog, h, may, refresh, t } from "soundpost";

const IMAGES = "image/jpeg,image/png,image/gif,image/webp,image/bmp";

export function coverItems({ id, may: right, cover_url }) {
  async function choose() {
    const input = h("input", { name: "file", type: "file", accept: IMAGES, required: true });
    const submit = ({ file }) => {
      const body = new FormData();
      body.set("file", file);
      return api.post(`/playlists/${id}/cover`, body);
    };
    if (await formDialog(t("Choose a cover"), field(t("Picture"), input), t("Use it"), submit))
      refresh();
  }
  async function clear() {
    await api.put(`/playlists/${id}`, { cover_url: "" });
    refresh();
  }
  if (right !== "edit" || !may("member")) return [];
  return [[t("Choose a cover"), choose], cover_url && [t("Take the cover from its songs"), clear]];
}
