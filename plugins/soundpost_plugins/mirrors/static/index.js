import { api, BUSY, facts, fill, fromServer, h, poll, songCount, t } from "soundpost";

const NOTE = t("All of a mirrored source's songs are in the library, and are kept up to date.");

export default function (page) {
  page.section("sources", mirrorSwitches, { access: "administrator" });
}

/** A switch for each source that can be mirrored. */
async function mirrorSwitches({ signal }) {
  const { mirrors } = await api.get("/mirrors", {}, signal);
  if (!mirrors.length) return null;
  const rows = new Map(mirrors.map((mirror) => [mirror.name, mirrorRow(mirror)]));
  function show({ mirrors }) {
    for (const mirror of mirrors) rows.get(mirror.name)?.show(mirror);
    return mirrors.some((mirror) => mirror.syncing) ? BUSY : undefined;
  }
  poll("/mirrors", { signal, show, fail() {} });
  const elements = [...rows.values()].map((row) => row.element);
  return h("section.manage.mirrors", h("h2", t("Mirrors")), h("p.muted", NOTE), elements);
}

function mirrorRow(first) {
  const path = `/mirrors/${encodeURIComponent(first.name)}`;
  const label = t("Mirror {name}", { name: first.name });
  const state = h(".muted");
  const toggle = h("button.switch", {
    type: "button",
    role: "switch",
    "aria-label": label,
    onclick,
  });
  function show({ enabled, syncing, songs, error }) {
    toggle.ariaChecked = String(enabled);
    const news = enabled ? facts(songCount(songs), syncing && t("Syncing …")) : t("Off");
    fill(state, news, error && h(".problem", fromServer(error)));
  }
  async function onclick() {
    if (toggle.ariaBusy) return;
    toggle.ariaBusy = "true";
    try {
      show(await (toggle.ariaChecked === "true" ? api.delete(path) : api.put(path)));
    } finally {
      toggle.ariaBusy = null;
    }
  }
  show(first);
  return { show, element: h(".mirror", toggle, h("div", first.name, state)) };
}
