import {
  api,
  BUSY,
  button,
  fill,
  fromServer,
  h,
  inWords,
  newsLine,
  notice,
  panel,
  poll,
  progressBar,
  redrawing,
  refresh,
  setProgress,
  t,
} from "soundpost";

const RECONNECT_EVERY = 1500;
const TRIES_BEFORE_ADVICE = 80;
const WAITING = t("Waiting for the server to come back…");

export const isUnderWay = ({ status }) => status !== "idle" && status !== "failed";

/** Follow an upgrade through the restart. `before` is the `/version` that it set out from. */
export function progressPanel(first, before, signal) {
  const [step, news] = [h("span", { role: "status" }), newsLine()];
  const bar = progressBar(t("Upgrade progress"));
  const showStep = redrawing(step, (words) => words);
  const ended = new AbortController();
  let unanswered = 0;

  function show(progress) {
    unanswered = 0;
    fill(news);
    if (progress.status === "failed") {
      end(t("Failed"), notice("bad", fromServer(progress.error)), button(t("Back"), refresh));
    } else if (progress.status === "idle") {
      conclude();
    } else {
      showStep(fromServer(progress.current_step) || `${inWords(progress.status)}…`);
      setProgress(bar, progress.progress, 100);
    }
    return BUSY;
  }

  function fail() {
    showStep(WAITING);
    setProgress(bar);
    if (++unanswered === TRIES_BEFORE_ADVICE) {
      fill(news, notice("caution", t("It is taking long. The server's log should say why.")));
    }
    return RECONNECT_EVERY;
  }

  async function conclude() {
    const now = await api.get("/version", undefined, signal);
    if (JSON.stringify(now) === JSON.stringify(before)) {
      const words = t("The server still runs {version}. Its log should say why.", {
        version: now.version,
      });
      return end(t("Not changed"), notice("caution", words), button(t("Back"), refresh));
    }
    const reload = button(t("Load the new page"), () => location.reload(), { kind: "primary" });
    end(
      t("Done"),
      notice("good", t("The server now runs Soundpost {version}.", { version: now.version })),
      reload,
    );
  }

  function end(words, outcome, action) {
    ended.abort();
    showStep(words);
    bar.hidden = true;
    fill(news, outcome, h(".actions", action));
  }

  const until = AbortSignal.any([signal, ended.signal]);
  poll("/upgrade/progress", { signal: until, show, fail, firstAfter: show(first) });
  return panel({ title: t("Changing the release"), note: step }, bar, news);
}
