import {
  actionButton,
  api,
  BUSY,
  checkbox,
  checkField,
  facts,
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

const PATH = "/scan/fingerprints";
const NO_CHROMAPRINT = t(
  "Fingerprints need Chromaprint. Switch the ffmpeg plugin on, or install fpcalc on the server.",
);

export const readCoverage = (signal) => api.get(`${PATH}/status`, undefined, signal);

/** `onEnded(coverage)` is called after each run. */
export function fingerprintsPanel(firstCoverage, firstRun, onEnded, signal) {
  let [coverage, isRunning] = [firstCoverage, false];
  const [state, trouble] = [h("span", { role: "status" }), newsLine()];
  const bar = progressBar(t("Fingerprint progress"));
  const showState = redrawing(state, (words) => words);
  const showTrouble = redrawing(trouble, (message) => message && notice("bad", message));
  const toggle = actionButton("", () => send(isRunning ? `${PATH}/cancel` : PATH, {}));
  const retry = actionButton(t("Retry failed"), () => send(PATH, { retry_failed: true }));

  async function send(path, body) {
    await api.post(path, body);
    isRunning = true; // so that a run which ends before the next reading is noticed
    await readNow();
  }

  function show(run) {
    const hasEnded = isRunning && run.status !== "running";
    isRunning = run.status === "running";
    const done = run.computed + run.failed;
    const progress = t("Listening: {done} of {count} song|Listening: {done} of {count} songs", {
      done,
      count: run.total,
    });
    showState(isRunning ? progress : summary(coverage));
    showTrouble(coverage.chromaprint_available ? fromServer(run.error) : NO_CHROMAPRINT);
    toggle.textContent = isRunning ? t("Cancel") : t("Fingerprint new songs");
    toggle.classList.toggle("primary", !isRunning && coverage.missing > 0);
    toggle.disabled = !coverage.chromaprint_available;
    retry.hidden = isRunning || !coverage.failed || toggle.disabled;
    bar.hidden = !isRunning;
    setProgress(bar, done, run.total);
    if (hasEnded) conclude(run);
    return isRunning ? BUSY : QUIET;
  }

  async function conclude(run) {
    coverage = await readCoverage(signal);
    if (!isRunning) show(run);
    onEnded(coverage);
  }

  const fail = (error) => showTrouble(error.message);
  const readNow = poll(`${PATH}/progress`, { signal, show, fail, firstAfter: show(firstRun) });
  const top = { title: t("Fingerprints"), note: state, beside: [retry, toggle] };
  return panel(top, bar, trouble, automatic(coverage.auto_enabled));
}

function summary({ computed, total, failed }) {
  return facts(
    t("{computed} of {count} song fingerprinted|{computed} of {count} songs fingerprinted", {
      computed,
      count: total,
    }),
    failed && t("{count} failed", { count: failed }),
  );
}

function automatic(checked) {
  async function onchange() {
    const enabled = box.checked;
    await api.put("/plugins/fingerprint/settings", { auto: enabled }).catch((error) => {
      box.checked = !enabled;
      throw error;
    });
  }
  const box = checkbox({ checked, onchange });
  return checkField(t("Fingerprint after every scan"), box);
}
