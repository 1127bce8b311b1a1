import { api, fill, fromServer, h, heading, panel, panelRow, panelRows, t } from "soundpost";
import { runCheck, troubleOf } from "./check.js";
import { pluginError, pluginPath, pluginSwitch } from "./switch.js";

const GET = "/manage/plugins/_get";
const NOTE = t("Open one for its settings. A plugin that is off keeps its settings and data.");

export default async function pluginsView({ signal }) {
  const { plugins } = await api.get("/plugins", undefined, signal);
  const sorted = plugins.toSorted((a, b) => a.name.localeCompare(b.name));
  const group = (title, members) =>
    members.length > 0 &&
    panel({ title }, panelRows(members.map((plugin) => pluginRow(plugin, signal))));
  const network = h("a.button", { href: "#/manage/plugins/network" }, t("Network settings"));
  const more =
    plugins.some(({ name, running }) => name === "kit" && running) &&
    h("a.button.primary", { href: `#${GET}` }, t("Get plugins"));
  return [
    heading(t("Plugins"), NOTE, more, network),
    group(
      t("Added##plugins that are not built in"),
      sorted.filter((plugin) => !plugin.built_in),
    ),
    group(
      t("Built in"),
      sorted.filter((plugin) => plugin.built_in),
    ),
  ];
}

function pluginRow(plugin, signal) {
  const trouble = h(".news", { role: "status" }, pluginError(plugin));
  const link = h("a.name", { href: `#/manage${pluginPath(plugin.name)}` }, plugin.name);
  const state = h("span");
  async function check({ name, running, built_in }) {
    fill(state);
    if (running && !built_in) fill(state, troubleOf(await runCheck(pluginPath(name), signal)));
  }
  const toggle = pluginSwitch(plugin, (now) => {
    fill(trouble, pluginError(now));
    check(now);
  });
  check(plugin);
  const element = panelRow(
    [link, h("p.muted", fromServer(plugin.summary)), state, trouble],
    toggle,
  );
  element.classList.add("linked");
  return element;
}
