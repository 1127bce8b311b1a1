import { api, confirmDialog, lazy, refresh, t, toast } from "soundpost";

const KINDS = {
  song: ["lyrics"],
  album: ["cover", "description"],
  artist: ["biography", "picture", "similar_artists", "top_songs"],
};
const findersPanel = lazy(() => import("./finders.js"), "findersPanel");

export default function (page) {
  const options = { access: "administrator", order: 225 };
  page.menu("album", (album) => album.description && hidingItem(album), options);
  for (const subject of Object.keys(KINDS)) {
    page.menu(subject, (thing) => askingItem(subject, thing), options);
  }
  page.section("plugin", findersPanel, options);
}

function hidingItem({ id }) {
  async function hide() {
    const undo = t("“Look up again” in the same menu brings it back.");
    if (!(await confirmDialog(t("Hide the description for everyone?"), undo, t("Hide")))) return;
    await api.post("/metadata/reject", undefined, { kind: "description", id });
    refresh();
  }
  return [[t("Hide the wrong description"), hide]];
}

/** Offered only while a plugin runs that could answer. */
async function askingItem(subject, { id, type }) {
  if (type === "radio") return [];
  const { providers = [] } = await api.get("/metadata").catch(() => ({}));
  if (!providers.some(({ kind }) => KINDS[subject].includes(kind))) return [];
  async function ask() {
    await api.delete("/metadata", { [`${subject}_id`]: id });
    toast(t("It will be looked up again when it is next shown."));
    refresh();
  }
  return [[subject === "song" ? t("Look up the lyrics again") : t("Look up again"), ask]];
}
