import {
  actionButton,
  api,
  BUSY,
  date,
  facts,
  figures,
  fromServer,
  h,
  newsLine,
  notice,
  panel,
  poll,
  progressBar,
  QUIET,
  redrawing,
  setProgress,
  t,
} from "soundpost";
import { scanProblems } from "./problems.js";

export const UNDER_WAY = {
  scanning: t("Looking for files…"),
  importing: t("Reading files…"),
  creating_playlists: t("Making playlists…"),
  cancelling: t("Stopping…"),
};
const ENDED = {
  idle: t("No scan has run since the server started"),
  completed: t("Finished"),
  cancelled: t("Cancelled, and its work is kept"),
  failed: t("The scan failed"),
};

export function scanPanel(first, signal) {
  let isRunning = false;
  const send = (path, body) => api.post(path, body).finally(readNow);
  const toggle = actionButton("", () => send(isRunning ? "/scan/cancel" : "/scan"));
  const reread = actionButton(t("Reread every file"), () => send("/scan", { reimport: true }));
  const [state, trouble, numbers] = [h("span", { role: "status" }), newsLine(), h("div")];
  const [bar, file] = [progressBar(t("Scan progress")), h("p.muted.clip.small")];
  const problems = scanProblems();
  const showState = redrawing(state, (words) => words);
  const showTrouble = redrawing(trouble, (message) => message && notice("bad", message));
  const showNumbers = redrawing(numbers, figures);

  function show(scan) {
    isRunning = scan.status in UNDER_WAY;
    const ended = scan.end_time && date(scan.end_time);
    showState(UNDER_WAY[scan.status] ?? facts(ENDED[scan.status], ended));
    toggle.textContent = isRunning ? t("Cancel scan") : t("Scan now");
    toggle.classList.toggle("primary", !isRunning);
    reread.hidden = isRunning;
    bar.hidden = file.hidden = !isRunning;
    setProgress(bar, scan.scanned_files, scan.scanned_files && scan.total_files);
    const done = t("{number} of {count} file|{number} of {count} files", {
      number: scan.scanned_files,
      count: scan.total_files,
    });
    file.textContent = facts(done, scan.current_file);
    showTrouble(fromServer(scan.error));
    showNumbers(counts(scan));
    problems.show(scan);
    return isRunning ? BUSY : QUIET;
  }

  show(first);
  const fail = (error) => showTrouble(error.message);
  // Soon in any case: a change of folders starts its scan a moment after it is saved.
  const readNow = poll("/scan/progress", { signal, show, fail, firstAfter: BUSY });
  const top = { title: t("Scan"), note: state, beside: [reread, toggle] };
  return panel(top, bar, file, trouble, numbers, problems.elements);
}

function counts(scan) {
  const songs = { [t("Local songs")]: scan.local_song_count };
  if (scan.status === "idle") return songs;
  return {
    ...songs,
    [t("Imported")]: scan.imported_files,
    [t("Unchanged")]: scan.skipped_files,
    [t("Failed")]: scan.failed_files,
    [t("Newly missing")]: scan.cleaned_files,
    ...(scan.waiting_files ? { [t("Still being copied")]: scan.waiting_files } : {}),
  };
}
