import {
  actionButton,
  api,
  facts,
  fill,
  fold,
  fromServer,
  h,
  heading,
  newsLine,
  notice,
  panel,
  refresh,
  sections,
  settingsForm,
  syncPlugins,
  t,
} from "soundpost";
import { pluginCheck, troubleOf } from "./check.js";
import { copyButtons } from "./copies.js";
import { pluginError, pluginPath, pluginState, pluginSwitch } from "./switch.js";

export default async function pluginView({ params, signal }) {
  const path = pluginPath(params.name);
  const [state, trouble] = [h("span"), newsLine()];
  const check = pluginCheck(path, signal, (result) => {
    if (troubleOf(result)) fill(state, troubleOf(result));
    else fill(state, pluginState(shown));
  });
  let shown;
  const [plugin, settings] = await Promise.all([
    api.get(path, undefined, signal),
    settingsPanel(params.name, afterSaving, signal),
  ]);

  async function afterSaving() {
    showState(await api.get(path));
    return check.afterSaving();
  }

  function show(now) {
    showState(now);
    check.run();
  }

  function showState(now) {
    shown = now;
    const retry = actionButton(t("Start it again"), async () => {
      show(await api.post(`${path}/enable`));
      await syncPlugins();
    });
    fill(state, pluginState(now));
    fill(trouble, pluginError(now), now.error && h(".actions", retry));
  }

  show(plugin);
  // A plugin describes its settings only once it has been loaded, so a switch can reveal them.
  const toggle = pluginSwitch(plugin, (now) =>
    settings.querySelector("form") ? show(now) : refresh(),
  );
  return [
    heading(plugin.name, fromServer(plugin.summary), state, toggle),
    trouble,
    check.element,
    await sections("plugin", { plugin }, signal),
    settings,
    aboutPanel(plugin),
  ];
}

export async function networkView({ signal }) {
  const note = t("What the server and its plugins may reach, and through which proxy.");
  return [heading(t("Network"), note), await settingsPanel("network", null, signal)];
}

async function settingsPanel(name, afterSaving, signal) {
  const path = `${pluginPath(name)}/settings`;
  let described;
  try {
    described = await api.get(path, undefined, signal);
  } catch (error) {
    if (error.status !== 404) throw error;
    return panel({ title: t("Settings") }, notice("plain", error.message));
  }
  if (!described.fields.length)
    return panel({ title: t("Settings"), note: t("This plugin has none.") });
  const save = (changes) => api.put(path, changes);
  return panel({ title: t("Settings") }, settingsForm(name, described, save, afterSaving));
}

function aboutPanel({ name, plugin, version, built_in, hooks, routes, calls }) {
  const origin = [
    built_in && t("Built in"),
    plugin !== name && t("A copy of {plugin}", { plugin }),
  ];
  const hookLine = (hook) => {
    const { calls: made, errors } = calls[hook] ?? {};
    return facts(
      hook,
      made && t("{count} call|{count} calls", { count: made }),
      errors && t("{count} error|{count} errors", { count: errors }),
    );
  };
  const listed = (summary, lines) =>
    lines.length > 0 &&
    fold(
      summary,
      h(
        "ul.plain-list.path",
        lines.map((line) => h("li", line)),
      ),
    );
  const note = facts(...origin, version && t("Version {version}", { version }));
  const top = { title: t("About"), note, beside: copyButtons({ name, plugin, built_in }) };
  return panel(
    top,
    listed(t("{count} hook|{count} hooks", { count: hooks.length }), hooks.map(hookLine)),
    listed(t("{count} route|{count} routes", { count: routes.length }), routes),
  );
}
