import { api, confirmDialog, t, toast } from "soundpost";

async function clear({ id, name }) {
  const question = t("Clear your history of {name}?", { name });
  const consequence = t("Players forget which songs you started from it. Play counts stay.");
  if (!(await confirmDialog(question, consequence, t("Clear")))) return;
  await api.delete("/play-history", { context_type: "playlist", context_key: id });
  toast(t("The history is cleared."));
}

export const playlistItems = (playlist) => [[t("Clear its history"), () => clear(playlist)]];
