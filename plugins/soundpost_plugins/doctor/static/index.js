import {
  actionButton,
  api,
  button,
  errorState,
  fill,
  fromServer,
  h,
  heading,
  panel,
  panelRow,
  panelRows,
  refresh,
  t,
  verdict,
} from "soundpost";

const LEVELS = {
  error: ["bad", t("Broken")],
  warning: ["caution", t("Needs a look")],
  ok: ["good", t("Fine")],
};

export default function (page) {
  page.route("/manage/health", healthView);
  page.navigation(t("Health"), "/manage/health", { order: 200 });
}

function healthView({ signal }) {
  const results = h("div", h("p.muted", { role: "status" }, t("Checking…")));
  // Not waited for, since a plugin's check may ask another host.
  api
    .get("/doctor", {}, signal)
    .then(report, errorState)
    .then((content) => fill(results, content));
  const note = t("Checks of the folders, the database, ffmpeg and the plugins.");
  return [heading(t("Health"), note, button(t("Check again"), refresh)), results];
}

const recount = () => api.post("/doctor/recount").then(refresh);

function report({ checks }) {
  const row = ({ subject, level, message }) =>
    panelRow(
      [h("span.name", fromServer(subject)), h("p.muted", fromServer(message))],
      subject === "library" && level === "error" && actionButton(t("Count again"), recount),
      verdict(...LEVELS[level]),
    );
  const worstFirst = Object.keys(LEVELS).flatMap((each) => checks.filter((c) => c.level === each));
  const isWell = checks.every(({ level }) => level === "ok");
  const title = isWell ? t("All is well") : t("Something needs your attention");
  return panel({ title }, panelRows(worstFirst.map(row)));
}
