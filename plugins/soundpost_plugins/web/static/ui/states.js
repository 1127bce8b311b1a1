import { api } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { fromServer, t } from "../core/language.js";
import { may } from "../core/me.js";
import { refresh } from "../core/router.js";
import { syncPlugins } from "../plugins/loader.js";
import { button } from "./controls.js";
import { icon } from "./icons.js";

/** What a view shows when it has nothing: why, and what to do next. */
export function emptyState(symbol, title, advice, ...actions) {
  return h(".state", icon(symbol), h("h2", title), h("p.muted", advice), h(".actions", actions));
}

export function errorState(error, retry = refresh) {
  if (error.code === "plugin_off") return pluginOffState(error.plugin, retry);
  const title = error.status === 404 ? t("Not found") : t("That did not work");
  const again = error.needsReload
    ? button(t("Reload the page"), () => location.reload())
    : button(t("Try again"), () => retry());
  const state = emptyState("warning", title, error.message, again);
  state.role = "alert";
  return state;
}

function pluginOffState(name, retry) {
  const switchOn = async () => {
    const plugin = await api.post(`/plugins/${encodeURIComponent(name)}/enable`);
    if (plugin.error) return fill(state.querySelector("p"), fromServer(plugin.error));
    await syncPlugins();
    retry();
  };
  const action = may("administrator") && button(t("Switch it on"), switchOn, { kind: "primary" });
  const state = emptyState(
    "plug",
    t("The {name} plugin is off", { name }),
    t("This needs it."),
    action,
  );
  return state;
}
