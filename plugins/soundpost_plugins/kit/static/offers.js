import {
  actionButton,
  api,
  BUSY,
  confirmDialog,
  emptyState,
  field,
  fill,
  fromServer,
  h,
  heading,
  named,
  newsLine,
  notice,
  panel,
  panelRow,
  panelRows,
  poll,
  progressBar,
  syncPlugins,
  t,
  toastError,
  verdict,
} from "soundpost";

const ACTIONS = { install: t("Install"), update: t("Update"), remove: t("Remove") };
const UNDER_WAY = {
  install: (name) => t("Installing {name}…", { name }),
  update: (name) => t("Updating {name}…", { name }),
  remove: (name) => t("Removing {name}…", { name }),
};
const ELSEWHERE = t("A plugin can do whatever the server can, so these take the command line.");
const isUnderWay = (change) => ["running", "cancelling"].includes(change?.state);

export default async function offersView({ signal }) {
  let known = await api.get("/plugin-index", {}, signal);
  const [news, lists] = [newsLine(), h(".stack.kit-offers")];
  const search = h("input", { type: "search", oninput: draw });

  function draw() {
    const words = search.value.toLowerCase().split(/\s+/);
    const found = known.plugins.filter(({ name, summary, keywords, plugins }) => {
      const text = [name, summary, fromServer(summary), keywords, plugins].join(" ").toLowerCase();
      return words.every((word) => text.includes(word));
    });
    const group = (title, shipped, note) => {
      const rows = found.filter((offer) => offer.shipped === shipped).map(row);
      return rows.length > 0 && panel({ title, note }, panelRows(rows));
    };
    fill(
      lists,
      known.errors.map((error) => notice("bad", fromServer(error))),
      group(t("With Soundpost"), true),
      group(t("From other indexes"), false, ELSEWHERE),
      !found.length && emptyState("search", t("No plugin matches"), ""),
    );
  }

  function row(offer) {
    const { name, summary, homepage, installed, actions } = offer;
    const title = installed
      ? h("a.name", { href: `#/manage/plugins/${encodeURIComponent(offer.plugins[0])}` }, name)
      : h("span.name", name);
    const about = homepage && h("a.button", { href: homepage, rel: "noreferrer" }, t("Its page"));
    const command = !installed && !actions.length && `soundpost plugins install ${name}`;
    const buttons = actions.map((action) => {
      const kind = action === "install" ? "primary" : undefined;
      const control = actionButton(ACTIONS[action], () => begin(name, action), { kind });
      control.disabled = isUnderWay(known.change);
      return named(`${ACTIONS[action]} ${name}`, control);
    });
    const progress = known.change?.name === name && news;
    const words = [
      title,
      h("p.muted", fromServer(summary)),
      command && h("code", command),
      progress,
    ];
    return panelRow(words, installed && verdict("good", t("Installed")), about, ...buttons);
  }

  async function begin(name, action) {
    const consequence = t("Its songs, settings and data stay, but it no longer runs.");
    if (
      action === "remove" &&
      !(await confirmDialog(t("Remove {name}?", { name }), consequence, t("Remove")))
    ) {
      return;
    }
    follow(await api.post(`/plugin-index/${name}/${action}`));
  }

  function follow(change) {
    const ended = new AbortController();
    const words = UNDER_WAY[change.action](change.name);
    known.change = change;
    draw();
    fill(news, notice("plain", words, progressBar(words)));
    poll("/plugin-index/change", {
      signal: AbortSignal.any([signal, ended.signal]),
      firstAfter: BUSY,
      fail: () => BUSY,
      show(now) {
        if (isUnderWay(now)) return BUSY;
        ended.abort();
        conclude(now).catch(toastError);
      },
    });
  }

  async function conclude(change) {
    // A restart forgets the change, whose row still has to say so.
    const ended = { ...known.change, state: "cancelled", ...change };
    known = { ...(await api.get("/plugin-index", {}, signal)), change: ended };
    const words = fromServer(ended.message) || t("It was interrupted. Try again.");
    draw();
    fill(news, notice(ended.state === "completed" ? "good" : "bad", words));
    await syncPlugins();
  }

  if (isUnderWay(known.change)) follow(known.change);
  else draw();
  return [
    h("a.up", { href: "#/manage/plugins" }, `‹ ${t("Plugins")}`),
    heading(t("Get plugins"), t("Open one that is installed for its settings.")),
    h(".stack", field(t("Search the plugins"), search), lists),
  ];
}
