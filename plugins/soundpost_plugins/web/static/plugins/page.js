import { api } from "../core/api.js";
import { addPart } from "../core/parts.js";
import { isUnder } from "../core/router.js";
import { addIcon } from "../ui/icons.js";

const GROUPS = ["library", "personal", "player", "manage"];

/** A mistake is refused here, where it is the plugin's own, and not when the page is drawn. */
function check(holds, rule) {
  if (!holds) throw new TypeError(rule);
}

const isManage = (path) => isUnder("/manage", path);

/** What a plugin's script is given. All that it adds goes again when `signal` aborts. */
export function pageFor(plugin, signal) {
  function add(slot, part, work) {
    check(typeof work === "function", `The ${slot} needs a function`);
    addPart(slot, { ...part, plugin, work }, signal);
  }

  function placed(path, options) {
    check(path?.startsWith?.("/"), `A path starts with a slash, unlike ${path}`);
    return { access: isManage(path) ? "administrator" : "guest", ...options, path };
  }

  return {
    name: plugin,
    signal,
    route: (path, view, options) => add("route", placed(path, options), view),
    navigation(name, path, options) {
      const entry = placed(path, options);
      entry.group ??= isManage(path) ? "manage" : "personal";
      check(typeof name === "string", "A navigation entry's name is text");
      check(GROUPS.includes(entry.group), `A group is one of ${GROUPS.join(", ")}`);
      addPart("navigation", { ...entry, name, plugin }, signal);
    },
    menu: (name, items, options) => add(`menu ${name}`, options, items),
    section: (name, draw, options) => add(`section ${name}`, options, draw),
    shortcut: (key, meaning, action, options) =>
      add("shortcut", { ...options, key, meaning }, action),
    icon: addIcon,
  };
}

/** A function that a module exports, such as a view. The module is fetched at the first call. */
export const lazy =
  (load, name = "default") =>
  async (...values) =>
    (await load().catch(explain))[name](...values);

/** A browser does not say why an import failed, and some never try that module again. */
async function explain(error) {
  await api.get("/health");
  throw Object.assign(error, { needsReload: true });
}
