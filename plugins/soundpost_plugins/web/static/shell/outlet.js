import { api } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { inList } from "../core/format.js";
import { t } from "../core/language.js";
import { may } from "../core/me.js";
import { hasRoute, partsChanged, routeOf } from "../core/parts.js";
import { beforeLeaving, isUnder, match, navigated, refresh } from "../core/router.js";
import { absent, syncPlugins } from "../plugins/loader.js";
import { confirmDialog } from "../ui/dialog.js";
import { emptyState, errorState } from "../ui/states.js";
import { inManage } from "./manage.js";

/**
 * The scrolling area that views are drawn in. A view is `async ({ params, query, signal })`, and
 * returns its content or throws. `signal` aborts when it is left.
 */
export function outlet() {
  const main = h("main.view", { tabIndex: -1 });
  const scrolledTo = new Map();
  let visit = new AbortController();
  let shownEntry;
  let shownPath;

  const unsaved = () => main.isConnected && !main.ariaBusy && main.querySelector("[data-unsaved]");
  beforeLeaving(
    () =>
      unsaved() &&
      confirmDialog(t("Leave without saving?"), t("What you typed will be lost."), t("Leave")),
  );
  addEventListener("beforeunload", (event) => unsaved() && event.preventDefault());

  navigated.listen(async (place) => {
    scrolledTo.set(shownEntry, main.scrollTop);
    visit.abort();
    visit = new AbortController();
    const { signal } = visit;
    main.ariaBusy = "true"; // the old view stays until the new one is ready, so nothing flashes
    const content = await draw(place, signal);
    if (signal.aborted) return;
    const wasTyping = document.activeElement?.matches("[type=search]");
    const isSameScreen = place.path === shownPath;
    shownPath = place.path;
    fill(main, content);
    main.ariaBusy = null;
    shownEntry = historyEntry();
    main.dispatchEvent(new Event("shown")); // lists take their height, which scrolling needs
    main.scrollTop = scrolledTo.get(shownEntry) ?? 0;
    const title = main.querySelector("h1, h2")?.textContent;
    document.title = [title, "Soundpost"].filter(Boolean).join(" · ");
    if (!wasTyping && !isSameScreen) main.focus({ preventScroll: true });
  });
  return main;
}

function historyEntry() {
  if (!history.state) history.replaceState(Math.random(), "");
  return history.state;
}

async function draw({ path, query }, signal) {
  const show = (place) => drawRoute(place, query, signal);
  return isUnder("/manage", path) ? inManage(path, show, signal) : show(path);
}

async function drawRoute(path, query, signal) {
  const route = routeOf(path);
  partsChanged.listen(() => routeOf(path) !== route && refresh(), signal);
  const access = route?.access ?? (isUnder("/manage", path) ? "administrator" : "guest");
  if (!may(access)) return notForYou(access);
  if (!route) return noSuchPage();
  try {
    return await route.work({ params: match(route.path, path), query, signal });
  } catch (error) {
    const { plugin } = route;
    if (error?.needsReload && (await isOff(plugin)))
      return errorState({ code: "plugin_off", plugin });
    if (error?.name !== "ApiError" && !signal.aborted) console.error(error);
    return errorState(error instanceof Error ? error : new Error(error));
  }
}

/** Switched off elsewhere, a plugin no longer serves the screens that are still to be fetched. */
async function isOff(plugin) {
  const { plugins = [] } = await api.get("/web/plugins").catch(() => ({}));
  return plugins.some(({ name, running }) => name === plugin && !running);
}

const notForYou = (access) =>
  access === "administrator"
    ? emptyState("manage", t("This is for administrators"), t("Ask one to make the change."))
    : emptyState("account", t("Your account may not open this"), t("Ask an administrator."));

function noSuchPage() {
  if (absent.error) return errorState(absent.error, () => syncPlugins().then(refresh));
  const names = may("administrator") ? absent.off : [];
  const home = h("a.button", { href: "#/" }, t("Go to the library"));
  if (names.length && hasRoute("/manage/plugins")) {
    const advice = t("It may belong to a plugin that is off: {names}", { names: inList(names) });
    const plugins = h("a.button", { href: "#/manage/plugins" }, t("Open the plugins"));
    return emptyState("warning", t("There is no such page"), advice, plugins, home);
  }
  const commands = names.map((name) => [h("br"), h("code", `soundpost plugins enable ${name}`)]);
  const advice = names.length
    ? [t("It may belong to a plugin that is off. These commands switch them on:"), commands]
    : t("The link may be mistyped, or its plugin may be off.");
  return emptyState("warning", t("There is no such page"), advice, home);
}
