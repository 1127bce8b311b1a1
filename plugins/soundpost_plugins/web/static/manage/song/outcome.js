import { fill, h } from "../../core/dom.js";
import { showEdit } from "../../player/commands.js";
import { actionButton } from "../parts/action.js";
import { notice } from "../parts/status.js";

const OUTCOMES = {
  written: ["good", "Saved, and written to the file."],
  unchanged: ["good", "Saved. The file had these values already, and was not touched."],
  skipped: ["caution", "Saved in the library, but not written to the file."],
  failed: ["bad", "Saved in the library, but writing the file failed. It is as it was."],
};

/** Send an edit, and say in `news` what became of the song's file. Resolves to the answer. */
export async function saveAndTell(song, news, send) {
  fill(news);
  const answer = await send();
  await showEdit(song.id);
  const status = answer.file_write ?? answer.file_write_status;
  if (song.type === "local") {
    const [tone, words] = OUTCOMES[status];
    const retry = actionButton("Try the file again", () => saveAndTell(song, news, send));
    const reason = answer.file_write_reason && h("p.muted", answer.file_write_reason);
    const outcome = notice(tone, h("p", words), reason, status === "failed" && retry);
    fill(news, outcome, answer.warning && notice("caution", answer.warning));
  } else {
    fill(news, notice("good", "Saved."));
  }
  return answer;
}
