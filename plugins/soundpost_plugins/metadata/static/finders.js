import {
  actionButton,
  api,
  facts,
  fromServer,
  h,
  panel,
  panelRow,
  panelRows,
  refresh,
  t,
  toast,
} from "soundpost";

const KINDS = {
  lyrics: t("Lyrics"),
  cover: t("Covers"),
  description: t("Descriptions"),
  biography: t("Biographies"),
  picture: t("Artists' pictures"),
  similar_artists: t("Similar artists"),
  top_songs: t("Top songs"),
};

/** What a finder has found, on its own screen. That of `metadata` has all of them. */
export async function findersPanel({ plugin: { name }, signal }) {
  const { providers } = await api.get("/metadata", {}, signal);
  const finders = providers.filter(({ plugin }) => [plugin, "metadata"].includes(name));
  if (!finders.length) return null;
  async function askAgain() {
    await api.delete("/metadata");
    toast(t("What was not found will be looked up again when it is next shown."));
    refresh();
  }
  const canGain = finders.some(({ missed, last_error }) => missed || last_error);
  const beside = canGain && actionButton(t("Ask again for the rest"), askAgain);
  return panel({ title: t("Look-ups"), beside }, panelRows(finders.map(finderRow)));
}

const finderRow = ({ plugin, kind, found, missed, last_error }) =>
  panelRow([
    h("span.name", facts(KINDS[kind], plugin)),
    h("p.muted", t("{found} found, {missed} not found", { found, missed })),
    last_error && h("p.problem", fromServer(last_error)),
  ]);
