import {
  actionButton,
  api,
  BUSY,
  checkbox,
  checkField,
  confirmDialog,
  field,
  figures,
  form,
  fromServer,
  h,
  heading,
  inList,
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

const PROGRESS = "/songs/organize/progress?limit=1000";
const USUAL = "{album_artist}/{album}/{track:02} {title}";
const FIELDS = t("Use {fields} and {last}. A / starts a folder, and {padded} pads with zeros.", {
  fields: inList(
    ["title", "artist", "album", "album_artist", "genre", "track", "disc", "year"].map(
      (name) => `{${name}}`,
    ),
  ),
  last: "{format}",
  padded: "{track:02}",
});
const UNDER_WAY = {
  waiting: t("Waiting for a scan to end…"),
  planning: t("Working out the moves…"),
  moving: t("Moving files…"),
  cancelling: t("Stopping…"),
};
const ENDED = { completed: t("Finished"), cancelled: t("Cancelled"), failed: t("Failed") };

export default async function organiseView({ signal }) {
  const first = await api.get(PROGRESS, undefined, signal);
  const start = (request) => api.post("/songs/organize/pattern", request).then(() => readNow());
  const pattern = h("input", { required: true, spellcheck: false, value: first.pattern || USUAL });
  const breakLinks = checkbox({ checked: first.break_links });
  const typed = () => ({ pattern: pattern.value, break_links: breakLinks.checked });
  const fields = [
    field(t("Pattern"), pattern, FIELDS),
    checkField(
      t("Also move files that playlist files or links point to"),
      breakLinks,
      t("Those files and links stop working in other programs. Playlists here keep their songs."),
    ),
  ];
  const preview = () => start({ ...typed(), dry_run: true });
  const asking = form(preview, fields, h("button.button", t("Preview")));

  let run = first;
  const move = actionButton(t("Move the files…"), confirmMove, { kind: "primary" });
  const cancel = actionButton(t("Cancel"), () =>
    api.post("/songs/organize/cancel").finally(readNow),
  );
  const [state, trouble, outcome] = [h("span", { role: "status" }), newsLine(), h(".form")];
  const bar = progressBar(t("Progress"));
  const results = panel(
    { title: t("Moves"), note: state, beside: [cancel, move] },
    bar,
    trouble,
    outcome,
  );
  const showState = redrawing(state, (words) => words);
  const showTrouble = redrawing(trouble, (message) => message && notice("bad", message));
  const showOutcome = redrawing(outcome, describe);

  async function confirmMove() {
    const request = { ...typed(), as_previewed: true };
    const consequence = t(
      "{count} file will move. There is no undo.|{count} files will move. There is no undo.",
      { count: run.counts.ok },
    );
    if (await confirmDialog(t("Move the files?"), consequence, t("Move"))) await start(request);
  }

  function show(latest) {
    run = latest;
    const isRunning = run.status in UNDER_WAY;
    const isPreview = run.dry_run && run.status === "completed";
    // Only what has been previewed can be run, so an edit of the form takes the button away.
    const isAsTyped = run.pattern === pattern.value && run.break_links === breakLinks.checked;
    move.hidden = !(isPreview && isAsTyped && run.whole_library && run.counts.ok);
    results.hidden = run.status === "idle";
    bar.hidden = cancel.hidden = !isRunning;
    setProgress(bar, run.done, run.total);
    showState(
      isPreview ? t("A preview: nothing has moved") : (UNDER_WAY[run.status] ?? ENDED[run.status]),
    );
    showTrouble(fromServer(run.error));
    showOutcome(run.dry_run, run.counts, isRunning ? [] : run.results);
    return isRunning ? BUSY : QUIET;
  }

  asking.addEventListener("input", () => show(run));
  const fail = (error) => showTrouble(error.message);
  show(first);
  const readNow = poll(PROGRESS, { signal, show, fail, firstAfter: BUSY });
  const top = heading(
    t("Organise"),
    t("Move and rename files by their tags. Songs keep their history."),
  );
  return [top, panel({ title: t("Where files go") }, asking), results];
}

function describe(isPreview, { ok = 0, skip = 0, conflict = 0, error = 0 }, results) {
  const [moving, staying] = isPreview
    ? [t("Would move"), t("Would stay")]
    : [t("Moved"), t("Stayed")];
  const stays = (each) => h("li", h(".path", each.old_path), h(".muted", fromServer(each.error)));
  const moves = (each) =>
    h(
      "li",
      h(".path.muted", each.old_path),
      h(".path", `→ ${each.new_path}`),
      fromServer(each.warning),
    );
  return [
    figures({ [moving]: ok, [staying]: conflict + error, [t("Already in place")]: skip }),
    list(staying, conflict + error, results.filter((each) => each.error).map(stays)),
    list(moving, ok, results.filter((each) => !each.error).map(moves)),
  ];
}

function list(title, total, entries) {
  if (!entries.length) return null;
  const count = entries.length;
  return h(
    "div",
    h("h3", total > count ? t("{title} (the first {count})", { title, count }) : title),
    h("ul.problems", { tabIndex: 0, "aria-label": title }, entries),
  );
}
