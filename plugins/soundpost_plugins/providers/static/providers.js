import {
  actionButton,
  api,
  changesIn,
  emptyState,
  fill,
  form,
  fromServer,
  h,
  heading,
  inList,
  newsLine,
  notice,
  panel,
  refresh,
  settingRow,
  t,
  toast,
  verdict,
} from "soundpost";

const NOTE = t("Keys for the outside services that plugins call.");
const STATES = {
  ready: ["good", t("Ready")],
  no_key: ["caution", t("Needs a key")],
  quota_spent: ["caution", t("Quota spent until midnight UTC")],
  disabled: ["plain", t("Off")],
};
const HELP = { daily_limit: t("Requests a day. 0 means no limit.") };

export default async function providersView({ signal }) {
  const [{ providers }, { duplicates }] = await Promise.all([
    api.get("/providers", undefined, signal),
    api.get("/providers/health", undefined, signal),
  ]);
  const list = providers.length ? providers.map(providerPlace) : noProviders();
  return [heading(t("Providers"), NOTE), duplicates.length > 0 && repairNotice(duplicates), list];
}

function noProviders() {
  const plugins = h("a.button", { href: "#/manage/plugins" }, t("Go to plugins"));
  const advice = t("When you switch on a plugin that needs one, it is asked for here.");
  return emptyState("plug", t("No plugin needs a key"), advice, plugins);
}

function repairNotice(duplicates) {
  const repair = async () => {
    toast(
      t("Merged {count} provider|Merged {count} providers", {
        count: (await api.post("/providers/repair")).providers_merged,
      }),
    );
    refresh();
  };
  const names = inList(duplicates.map(({ name }) => name));
  const words = t(
    "The database has several entries for {names}. The newest is used, and saving it settles the matter.",
    { names },
  );
  const canRepair = duplicates.some(({ repairable }) => repairable);
  return notice(
    "caution",
    h("p", words),
    canRepair && actionButton(t("Merge equal entries"), repair),
  );
}

/** Each provider redraws alone, so that a key being typed for another is not lost. */
function providerPlace(first) {
  const place = h("div", { tabIndex: -1 });
  function show(provider, outcome) {
    fill(place, providerPanel(provider, outcome, show));
    if (provider !== first) place.focus({ preventScroll: true });
  }
  show(first);
  return place;
}

function providerPanel(provider, outcome, show) {
  const path = `/providers/${provider.name}`;
  const top = {
    title: provider.title || provider.name,
    beside: [verdict(...STATES[provider.state])],
  };
  if (provider.state === "disabled") {
    top.beside.push(actionButton(t("Switch on"), async () => show(await api.put(path, {}))));
    return panel({ ...top, note: t("No requests are made. Its key and settings are kept.") });
  }

  const news = fill(newsLine(), outcome);
  const rows = Object.entries(provider.settings).map(([name, value]) => ({
    name,
    ...settingRow("", { name, type: typeof value, help: HELP[name] }, value),
  }));
  const keyField = { name: "key", type: "string", secret: true, help: keyHelp(provider) };
  const key = settingRow("", keyField, provider.key);
  const save = async () => {
    const saved = await api.put(path, { key: key.change(), settings: changesIn(rows) });
    show(saved, notice("good", t("Saved.")));
  };
  const test = async () => {
    fill(news);
    const { ok, message } = await api.post(`${path}/test`, { key: key.change() || undefined });
    fill(news, notice(ok ? "good" : "bad", fromServer(message)));
  };
  const disable = async () => show(await api.post(`${path}/disable`));
  const fields = h(
    ".settings",
    [key, ...rows].map(({ element }) => element),
  );
  const buttons = [
    h("button.button.primary", t("Save")),
    actionButton(t("Test the key"), test),
    actionButton(t("Switch off"), disable),
  ];
  const note = t("{count} request today|{count} requests today", {
    count: provider.requests_today,
  });
  return panel({ ...top, note }, form(save, fields, buttons), news);
}

function keyHelp({ key_source, env }) {
  if (key_source === "environment")
    return t("Taken from {env}. One that is saved here wins.", { env });
  return env && t("While none is saved, the server's {env} is used.", { env });
}
