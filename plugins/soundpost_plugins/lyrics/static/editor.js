import { api, field, fill, form, h, newsLine, notice, panel, saveAndTell, t } from "soundpost";

const FORMS = {
  lyric: t("Words"),
  tlyric: t("Translation"),
  rlyric: t("Romanisation"),
  lxlyric: t("Word timings"),
};
const NOTE = t("Plain text, or timed lines such as [01:02.50]. Saving them blank removes them.");
const FROM_A_FILE = t(
  "These lyrics come from the .lrc file beside the song. What you save here is not shown while that file is there, so edit or remove the file instead.",
);

export async function lyricsPanel(song, signal) {
  const news = newsLine();
  let lyrics = {};
  try {
    if (song.lyric_url)
      lyrics = await api.get(`/songs/${song.id}/lyric`, { as_saved: true }, signal);
  } catch (error) {
    if (error.name !== "ApiError") throw error;
    const words = t("The present lyrics cannot be read, and saving replaces them. {reason}", {
      reason: error.message,
    });
    if (error.status !== 404) fill(news, notice("caution", words));
  }
  const { exists: hidden } = await api.get(`/songs/${song.id}/lyric/file`, {}, signal);
  // A save replaces every form, so each one that is stored has to be in it.
  const fields = Object.entries(FORMS)
    .filter(([name]) => name === "lyric" || lyrics[name])
    .map(([name, label]) => field(label, h("textarea", { name, rows: 10, value: lyrics[name] })));
  const save = (values) =>
    saveAndTell(song, news, () =>
      api.put(`/songs/${song.id}/lyrics`, { ...values, lyric_source: "manual" }),
    );
  const editor = form(save, fields, h("button.button.primary", t("Save lyrics")), {
    isGuarded: true,
  });
  return panel(
    { title: t("Lyrics"), note: NOTE },
    hidden && notice("caution", FROM_A_FILE),
    editor,
    news,
  );
}
