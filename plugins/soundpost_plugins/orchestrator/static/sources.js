import {
  api,
  button,
  emptyState,
  errorState,
  facts,
  field,
  fill,
  formDialog,
  fromServer,
  go,
  h,
  heading,
  link,
  linkRow,
  may,
  resultRow,
  sections,
  t,
  virtualList,
} from "soundpost";
import { gather } from "./gathering.js";
import { resultButtons, settingsLink } from "./link.js";

async function pasteLink() {
  const input = field(t("Link"), h("input", { name: "url", type: "url", required: true }));
  const url = await formDialog(t("Paste a link"), input, t("Look it up"), (values) => values.url);
  if (url) go(link("/search", { q: url }));
}

export async function sourcesView({ signal }) {
  const sources = (await api.get("/sources", {}, signal)).sources.filter(
    (each) => each.can_browse || each.can_search || each.can_resolve,
  );
  const paste = button(t("Paste a link"), pasteLink, { symbol: "plus" });
  if (!sources.length) {
    const advice = t("A source is a plugin that finds songs elsewhere, such as on a WebDAV share.");
    const manage =
      may("administrator") &&
      h("a.button.primary", { href: "#/manage/plugins" }, t("See the plugins"));
    return emptyState("globe", t("No source is switched on"), advice, manage, paste);
  }
  const added = await sections("sources", {}, signal);
  return [heading(t("Sources"), t("Songs from elsewhere"), paste), sources.map(sourceRow), added];
}

function sourceRow({
  name,
  summary: english,
  can_browse,
  can_search,
  can_resolve,
  needs_settings,
}) {
  const summary = needs_settings ? t("Not set up yet") : fromServer(english);
  if (needs_settings && may("administrator")) {
    return linkRow(`#/manage/plugins/${name}`, "globe", name, summary);
  }
  if (can_browse) return linkRow(`#/sources/${name}`, "globe", name, h("span.clip", summary));
  const searching = can_resolve ? t("Search and links") : t("Search only");
  const way = can_search ? searching : can_resolve && t("Links only");
  const row = linkRow("#/search", "globe", name, h("span.clip", facts(way, summary)));
  if (can_resolve && !can_search) {
    row.addEventListener("click", (event) => {
      event.preventDefault();
      pasteLink();
    });
  }
  return row;
}

export async function sourceView({ params: { name }, query, signal }) {
  const here = `/sources/${encodeURIComponent(name)}`;
  const entries = [];
  let cursor;

  async function turnPage() {
    const page = await api.get(`${here}/browse`, { path: query.path, cursor }, signal);
    entries.push(...page.folders, ...page.results);
    cursor = page.next_cursor;
    source.total = entries.length + (cursor ? 1 : 0);
  }

  // The row after the last is never there, so scrolling to it turns the page.
  let turning = null;
  const load = () => {
    turning ??= turnPage().finally(() => {
      turning = null;
    });
    return turning;
  };
  const source = {
    total: 0,
    has: (index) => index < entries.length,
    at: (index) => entries[index],
    load,
  };
  const render = (entry) =>
    "path" in entry
      ? linkRow(link(here, { path: entry.path, title: entry.name }), "folder", entry.name)
      : resultRow(entry);
  const progress = h("span", { role: "status" });
  const all = () => gather(`${here}/browse`, query.path, (words) => fill(progress, words), signal);
  const list = virtualList({ source, render, label: name, signal });
  try {
    await turnPage();
  } catch (error) {
    if (error.name !== "ApiError" || error.status === 404) throw error;
    const state = errorState(error);
    state.lastChild.append(settingsLink(name, "a.button") || "");
    return state;
  }
  return [
    h(
      "a.up",
      { href: query.path ? `#${here}` : "#/sources" },
      `‹ ${query.path ? name : t("Sources")}`,
    ),
    heading(query.title ?? name, progress, source.total > 0 && resultButtons(all)),
    source.total ? list.element : emptyState("folder", t("This folder is empty"), ""),
  ];
}
