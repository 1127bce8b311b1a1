import {
  actionButton,
  api,
  button,
  confirmDialog,
  emptyState,
  errorState,
  fill,
  fromServer,
  h,
  heading,
  notice,
  panel,
  refresh,
  t,
  verdict,
} from "soundpost";
import { isUnderWay, progressPanel } from "./progress.js";

const ROLLBACK = "/upgrade/rollback";
const RESET = "/upgrade/reset";
const named = (release) => (release === "the base install" ? t("the base install") : release);

export default async function upgradeView({ signal }) {
  const running = await api.get("/version", undefined, signal);
  const top = heading(
    t("Upgrade"),
    t("This server runs Soundpost {version}.", { version: running.version }),
  );
  const progress = await api.get("/upgrade/progress", undefined, signal);

  const body = h(".stack");
  const follow = (first) => fill(body, progressPanel(first, running, signal));
  if (isUnderWay(progress)) return [top, follow(progress)];

  // Not waited for, since the answer comes from another host.
  const offered = h("div", h("p.muted", { role: "status" }, t("Checking for a new release…")));
  offer(follow, signal)
    .catch((error) => errorState(error))
    .then((content) => fill(offered, content));
  const failure =
    progress.error &&
    notice("bad", t("The last upgrade failed. {reason}", { reason: fromServer(progress.error) }));
  const restored = progress.current_step && notice("caution", fromServer(progress.current_step));
  fill(body, failure || restored, offered, await wayBack(follow, signal).catch(errorState));
  return [top, body];
}

async function offer(follow, signal) {
  const check = await api.get("/upgrade/check", undefined, signal);
  if (check.error) return noRelease(check.error);
  const again = button(t("Check again"), refresh);

  if (!check.has_update) {
    return panel({
      title: t("Releases"),
      note: verdict("good", t("This is the newest")),
      beside: again,
    });
  }

  async function start() {
    await api.post("/upgrade/start", { version_type: check.current_channel });
    follow({ status: "downloading", progress: 0 });
  }
  const action = actionButton(t("Upgrade and restart"), start, { kind: "primary" });
  const title = t("Soundpost {version} is available", { version: check.latest_version });
  const notes = check.release_notes && h("p.release-notes", check.release_notes);
  return panel(
    { title, note: t("Playback stops while the server restarts."), beside: action },
    notes,
  );
}

async function wayBack(follow, signal) {
  // A damaged snapshot closes only one way. Its button says so when it is pressed.
  const [rollback, reset] = await Promise.allSettled(
    [ROLLBACK, RESET].map((path) => api.get(path, undefined, signal)),
  );
  const open = rollback.value ?? reset.value;
  if (!open) throw rollback.reason;
  if (!open.previous) return null;

  async function goBack(path) {
    const { previous, cost } = await api.get(path, undefined, signal);
    if (!previous) return refresh();
    const question = t("Go back to {previous}?", { previous: named(previous) });
    const consequence =
      fromServer(cost) || t("The server restarts, and the database stays as it is.");
    if (!(await confirmDialog(question, consequence, t("Go back")))) return;
    await api.post(path, { restore_database: Boolean(cost) });
    follow({ status: "resetting", progress: 0 });
  }
  const previous = named(rollback.value?.previous);
  const note = previous && t("Before this release, the server ran {previous}.", { previous });
  return panel(
    { title: t("Going back"), note },
    h("p.muted", t("The base install is the one that pip or the image put here.")),
    h(
      ".actions",
      actionButton(t("Roll back"), () => goBack(ROLLBACK)),
      actionButton(t("Reset to the base install"), () => goBack(RESET)),
    ),
  );
}

function noRelease(why) {
  const title = why.includes("manifest_url")
    ? t("Upgrades are not set up")
    : t("No release was found");
  const settings = h("a.button", { href: "#/manage/plugins/upgrade" }, t("Upgrade settings"));
  return emptyState("manage", title, fromServer(why), settings, button(t("Check again"), refresh));
}
