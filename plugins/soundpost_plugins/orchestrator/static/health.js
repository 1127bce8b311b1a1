import {
  api,
  date,
  emptyState,
  facts,
  fromServer,
  h,
  heading,
  inWords,
  locale,
  newsLine,
  notice,
  panel,
  poll,
  redrawing,
  t,
  verdict,
} from "soundpost";

const NOTE = t("How each source's fetches have gone since the server started.");
const MOST_DRAWN = 60;
const CLASSES = {
  green: ["good", t("Healthy")],
  yellow: ["caution", t("Uncertain")],
  red: ["bad", t("Failing")],
};
const RESULTS = {
  success: t("Succeeded"),
  plugin_invocation_fail: t("The plugin failed"),
  network_fail: t("The download failed"),
  probe_fail: t("It was not audio"),
  validation_fail: t("The audio was refused"),
};
const resultName = (result) => RESULTS[result] ?? inWords(result);

export default async function healthView({ signal }) {
  const [list, trouble] = [h(".stack"), newsLine()];
  const showList = redrawing(list, (all) => (all.length ? all.map(sourcePanel) : noSources()));
  const showTrouble = redrawing(trouble, (message) => message && notice("bad", message));
  function show({ plugins }) {
    showTrouble("");
    showList(plugins);
  }
  show(await api.get("/plugins/health", undefined, signal));
  poll("/plugins/health", { signal, show, fail: (error) => showTrouble(error.message) });
  return [heading(t("Sources"), NOTE), trouble, list];
}

function noSources() {
  const plugins = h("a.button", { href: "#/manage/plugins" }, t("Go to plugins"));
  const advice = t("Switch on a plugin that finds music elsewhere, and its health is shown here.");
  return emptyState("globe", t("No source is running"), advice, plugins);
}

function sourcePanel(source) {
  const { plugin_entry_path: title, samples, recent, last_failures: failures = [] } = source;
  if (!samples) return panel({ title, note: t("Nothing has been fetched from it yet.") });
  const share = source.success_rate.toLocaleString(locale, { style: "percent" });
  const rate = t("{share} of {count} fetch succeeded|{share} of {count} fetches succeeded", {
    share,
    count: samples,
  });
  const note = facts(rate, source.class === "red" && t("left out of searches for now"));
  const top = { title, note, beside: verdict(...CLASSES[source.class]) };
  const list = failures.length > 0 && h("ul.problems.whole", failures.map(failureLine));
  return panel(top, picture(recent.slice(-MOST_DRAWN)), list);
}

/** Successes stand above a line and failures hang below it, so that colour only repeats it. */
function picture(results) {
  const failed = results.filter((result) => result !== "success").length;
  const label = t(
    "{count} failure in the last {total}. Newest: {result}.|{count} failures in the last {total}. Newest: {result}.",
    { count: failed, total: results.length, result: resultName(results.at(-1)) },
  );
  const marks = results.map((result) =>
    h(result === "success" ? "i.worked" : "i.failed", { title: resultName(result) }),
  );
  const strip = h(".marks", { role: "img", "aria-label": label }, marks);
  const axis = h(
    ".axis",
    { "aria-hidden": "true" },
    h("span", t("Worked")),
    h("span", t("Failed")),
  );
  return h("figure.outcomes", axis, strip, h("figcaption", t("Newest on the right")));
}

function failureLine({ result, reason, timestamp }) {
  return h(
    "li",
    h("div", fromServer(reason)),
    h(".muted", facts(resultName(result), date(timestamp))),
  );
}
