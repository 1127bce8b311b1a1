import { fill, h } from "../core/dom.js";
import { channel } from "../core/events.js";
import { fromServer, t } from "../core/language.js";
import { showEdit } from "../player/commands.js";
import { notice } from "../ui/status.js";

const OUTCOMES = {
  written: ["good", t("Saved, and written to the file.")],
  unchanged: ["good", t("Saved. The file had these values already, and was not touched.")],
  skipped: ["caution", t("Saved in the library, but not written to the file.")],
  failed: ["caution", t("Saved in the library, but the file could not be written at once.")],
};

/** Tells a song's id after each edit that `saveAndTell` has sent. */
export const songEdited = channel();

export function outcomeNotice(answer) {
  const [tone, words] = OUTCOMES[answer.file_write ?? answer.file_write_status];
  const reason = answer.file_write_reason && h("p.muted", fromServer(answer.file_write_reason));
  return notice(tone, h("p", words), reason);
}

/** Send an edit, and say in `news` what became of the song's file. Resolves to the answer. */
export async function saveAndTell(song, news, send) {
  fill(news);
  // Even a refusal may have changed the song, as when only the renaming of its file fails.
  const answer = await send().finally(() => {
    songEdited.tell(song.id);
    return showEdit(song.id);
  });
  const outcome = song.type === "local" ? outcomeNotice(answer) : notice("good", t("Saved."));
  fill(news, outcome, answer.warning && notice("caution", fromServer(answer.warning)));
  return answer;
}
