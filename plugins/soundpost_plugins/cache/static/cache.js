import {
  api,
  button,
  facts,
  field,
  form,
  formDialog,
  h,
  heading,
  panel,
  progressBar,
  refresh,
  sections,
  setProgress,
  size,
  t,
  toast,
} from "soundpost";
import { offlinePanel } from "./offline.js";

const GIB = 2 ** 30;
const NOTE = t("Downloads and transcodes, kept so that they start at once the next time.");

export default async function cacheView({ signal }) {
  const [stats, config] = await Promise.all([
    api.get("/cache-manage/stats", undefined, signal),
    api.get("/cache-manage/config", undefined, signal),
  ]);
  return [
    heading(t("Cache"), NOTE),
    usePanel(stats),
    await sections("cache", {}, signal),
    offlinePanel(signal),
    limitsPanel(config),
  ];
}

function usePanel({ total_size: used, file_count: files, max_size: limit }) {
  const bar = progressBar(t("Cache in use"));
  setProgress(bar, used, limit);
  const amount = limit
    ? t("{size} of {limit}", { size: size(used), limit: size(limit) })
    : t("{size}, with no limit", { size: size(used) });
  const empty = button(t("Empty the cache…"), confirmEmptying);
  empty.disabled = !files;
  const note = facts(amount, t("{count} file|{count} files", { count: files }));
  return panel({ title: t("In use##space on the disk"), note, beside: empty }, limit > 0 && bar);
}

async function confirmEmptying() {
  const warning = h(
    "p",
    t(
      "Remote songs have to be downloaded again, which fails if their sources have gone. Your own music and what is kept offline are not touched.",
    ),
  );
  const send = () => api.post("/cache-manage/clean");
  if (await formDialog(t("Empty the cache?"), warning, t("Empty it"), send, "danger")) refresh();
}

function limitsPanel(config) {
  const shownLimit = String(Number((config.max_size / GIB).toPrecision(4)));
  async function save({ limit, folder }) {
    // The shown limit is rounded, so an untouched one is not sent.
    const max_size = limit === shownLimit ? undefined : Math.ceil(limit * GIB);
    await api.put("/cache-manage/config", { max_size, cache_dir: folder.trim() });
    toast(t("The cache settings are saved"));
    refresh();
  }
  const number = { type: "number", min: 0, step: "any", required: true };
  const limit = h("input.short", { name: "limit", ...number, value: shownLimit });
  const folder = h("input", {
    name: "folder",
    value: config.cache_dir,
    placeholder: config.default_cache_dir,
    autocapitalize: "none",
  });
  const fields = [
    field(t("Limit in GiB"), limit, t("What was played longest ago goes first. 0 means no limit.")),
    field(
      t("Folder"),
      folder,
      t("Blank means the default. A change empties the old folder's cache."),
    ),
  ];
  return panel(
    { title: t("Size and place") },
    form(save, fields, h("button.button.primary", t("Save"))),
  );
}
