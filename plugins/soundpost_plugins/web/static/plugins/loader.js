import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { sleep } from "../core/events.js";
import { serverAddress } from "../core/http.js";
import { addTranslations, language, suiting, t } from "../core/language.js";
import { may } from "../core/me.js";
import { toast } from "../ui/toast.js";
import { pageFor } from "./page.js";

const PATIENCE = 8000;
const loaded = new Map();
let latest = 0;

/** The names of the plugins that have screens but are `off`, or the `error` of asking for them. */
export const absent = { off: [], error: null };

/** Add the parts of the plugins that run, and take away the others'. A slow one comes late. */
export async function syncPlugins() {
  const turn = ++latest;
  const { plugins, error } = await api.get("/web/plugins").catch((error) => ({ error }));
  if (turn !== latest) return;
  absent.error = error;
  if (error) return;
  absent.off = plugins.filter((each) => each.has_script && !each.running).map(({ name }) => name);
  const running = plugins.filter((plugin) => plugin.running);
  for (const [name, life] of loaded) {
    if (running.some((plugin) => plugin.name === name)) continue;
    life.abort();
    loaded.delete(name);
  }
  const added = running.filter(({ name }) => !loaded.has(name));
  await Promise.race([Promise.all(added.map(load)), sleep(PATIENCE)]);
}

/** A script that fails leaves nothing behind. */
async function load({ name, version, has_script, has_style, languages }) {
  const life = new AbortController();
  loaded.set(name, life);
  const address = (file) => `${serverAddress()}/web/${name}/${version}/${file}`;
  const translated = suiting(language, languages);
  if (translated) await addTranslations(address(`languages/${translated}.json`));
  if (!has_script) return;
  try {
    const styled = has_style && addStyle(address("index.css"), life.signal);
    const [script] = await Promise.all([import(address("index.js")), styled]);
    if (typeof script.default !== "function") {
      throw new TypeError("index.js must export a function as its default");
    }
    if (!life.signal.aborted) await script.default(pageFor(name, life.signal));
  } catch (error) {
    life.abort();
    blame(name, error);
  }
}

function addStyle(href, signal) {
  return new Promise((done) => {
    const sheet = h("link", { rel: "stylesheet", href, onload: done, onerror: done });
    document.head.append(sheet);
    signal.addEventListener("abort", () => sheet.remove());
  });
}

/** Tell those who can do something about a plugin's fault. */
export function blame(plugin, error) {
  console.error(`The ${plugin} plugin's script failed:`, error);
  const reason = error?.message ?? String(error);
  const message = t("The {plugin} plugin could not add to the page: {reason}", { plugin, reason });
  if (may("administrator")) toast(message, { isError: true });
}
