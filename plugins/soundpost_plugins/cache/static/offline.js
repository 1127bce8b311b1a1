import {
  actionButton,
  api,
  BUSY,
  errorState,
  facts,
  fill,
  fromServer,
  h,
  named,
  panel,
  panelRow,
  panelRows,
  poll,
  redrawing,
  refresh,
  size,
  t,
  toast,
  verdict,
} from "soundpost";

const ADVICE = t("Choose Keep offline in the menu of a remote song, an album or a playlist.");
const KINDS = { song: t("song"), album: t("album"), playlist: t("playlist") };
const PLACES = { album: "#/albums", playlist: "#/playlists" };

const isHeld = async (kind, id, signal) =>
  (await api.get("/offline", { kind, id }, signal)).holds.length > 0;
const isBusy = ({ songs, ready, failed }) => ready + failed < songs;

async function change(kind, id, name, isKept) {
  await (isKept ? api.put : api.delete)(`/offline/${kind}/${id}`);
  toast(
    isKept
      ? t("{name} will be kept offline.", { name })
      : t("{name} is no longer kept offline.", { name }),
  );
  if (kind !== "song" || !isKept) refresh();
}

/** A function that gives the menu item of a song, an album or a playlist. */
export const menuItem = (kind) => async (item) => {
  if (item.type === "radio") return [];
  const isKept = await isHeld(kind, item.id);
  if (item.type === "local" && !isKept) return [];
  const label = isKept ? t("Stop keeping offline") : t("Keep offline");
  return [[label, () => change(kind, item.id, item.title ?? item.name, !isKept)]];
};

function standing(hold) {
  const { songs, ready, failed, error } = hold;
  const state = isBusy(hold)
    ? verdict("plain", t("Fetching to keep offline"))
    : verdict(failed ? "bad" : "good", failed ? t("Not all kept offline") : t("Kept offline"));
  const amount = facts(
    t("{number} of {count} song|{number} of {count} songs", { number: ready, count: songs }),
    hold.size > 0 && size(hold.size),
  );
  return [
    h("div", state, " ", h("span.muted", amount)),
    failed > 0 &&
      h(
        ".muted.cache-reason",
        t(
          "{count} song could not be fetched. {reason}|{count} songs could not be fetched. {reason}",
          { count: failed, reason: fromServer(error) },
        ),
      ),
  ];
}

/** Keep an element up to date with what is kept. */
function following(element, query, signal, draw) {
  const redraw = redrawing(element, draw);
  const show = (answer) => {
    redraw(answer);
    if (answer.holds.some(isBusy)) return BUSY;
  };
  const fail = (error) => void fill(element, errorState(error));
  poll(`/offline?${new URLSearchParams(query)}`, { signal, show, fail, firstAfter: 0 });
  return element;
}

/** A function that says, below an album or a playlist, how much of it is kept. */
export const standingOf = (kind) => async (subject) => {
  const [{ id }, { signal }] = [subject[kind], subject];
  if (!(await isHeld(kind, id, signal))) return null;
  return following(h(".cache-standing"), { kind, id }, signal, ({ holds }) => holds.map(standing));
};

export const offlinePanel = (signal) =>
  following(h("div"), {}, signal, ({ holds, total_size }) =>
    panel(
      {
        title: t("Kept offline"),
        note: t("{size}, which the limit does not count", { size: size(total_size) }),
      },
      holds.length ? panelRows(holds.map(holdRow)) : h("p.muted", ADVICE),
    ),
  );

function holdRow(hold) {
  const { kind, id, name } = hold;
  const stop = actionButton(t("Stop keeping"), () => change(kind, id, name, false));
  const title = PLACES[kind] ? h("a", { href: `${PLACES[kind]}/${id}` }, name) : name;
  return panelRow(
    [h("div", title, h("span.muted", ` · ${KINDS[kind]}`)), standing(hold)],
    named(t("Stop keeping {name} offline", { name }), stop),
  );
}
