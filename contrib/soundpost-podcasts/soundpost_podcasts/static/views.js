import {
  actionButton,
  api,
  BUSY,
  button,
  confirmDialog,
  cover,
  downloadExport,
  emptyState,
  field,
  formDialog,
  fromServer,
  go,
  grid,
  h,
  heading,
  hero,
  inList,
  may,
  menuButton,
  notice,
  poll,
  refresh,
  section,
  select,
  t,
  toast,
  whole,
} from "soundpost";
import { episodeList } from "./episodes.js";

const KEEP = [1, 3, 5, 10, 20, 50, 100, 500, 5000];

/** The user's podcasts. While any is being read, the view waits to be drawn again. */
async function podcastsFor(signal) {
  const { podcasts } = await api.get("/podcasts", {}, signal);
  const busy = (list) => list.filter((each) => each.refreshing).length;
  const show = (now) => (busy(now.podcasts) ? BUSY : void refresh());
  if (busy(podcasts)) poll("/podcasts", { signal, show, fail: () => BUSY, firstAfter: BUSY });
  return podcasts;
}

function subscribe() {
  const input = h("input", { name: "url", required: true, inputMode: "url", autocomplete: "off" });
  const fields = [field(t("Feed address"), input, t("The link to the podcast's RSS feed."))];
  return formDialog(t("Add a podcast"), fields, t("Subscribe"), async ({ url }) => {
    go(`#/podcasts/${(await api.post("/podcasts", { url })).id}`);
  });
}

function importOpml() {
  const input = h("input", { type: "file", required: true });
  const fields = [field(t("OPML file"), input, t("Most podcast apps can export one."))];
  return formDialog(t("Import podcasts"), fields, t("Import"), async () => {
    const body = new FormData();
    body.append("file", input.files[0]);
    const { added, known, refused } = await api.post("/podcasts/opml", body);
    const news = [
      t("{count} podcast added.|{count} podcasts added.", { count: added }),
      known && t("You had {count} already.", { count: known }),
    ];
    if (refused.length)
      news.push(t("These have no web address: {names}.", { names: inList(refused) }));
    toast(news.filter(Boolean).join(" "), { isError: refused.length > 0 });
    refresh();
  });
}

const checkButton = () =>
  actionButton(t("Refresh"), () => api.post("/podcasts/refresh").then(refresh), {
    symbol: "repeat",
  });

function standing({ refreshing, error, unplayed }) {
  if (refreshing) return t("Refreshing…");
  if (error) return h("span.problem", t("Cannot be read"));
  return unplayed ? t("{count} unplayed", { count: unplayed }) : t("Nothing new");
}

const podcastTile = (podcast) =>
  h(
    ".tile",
    h(
      "a",
      { href: `#/podcasts/${podcast.id}` },
      cover(podcast.cover_url, 400, "podcast", podcast.title),
      h("span.title.clip", { title: podcast.title }, podcast.title),
      h("span.note.clip", standing(podcast)),
    ),
  );

export async function podcastsView({ signal }) {
  const [podcasts, mayAdd] = [await podcastsFor(signal), may("add_remote_songs")];
  const add = mayAdd && button(t("Add a podcast"), subscribe, { kind: "primary", symbol: "plus" });
  if (!podcasts.length) {
    const advice = mayAdd
      ? t("Subscribe by a feed's address, or bring your list from another app.")
      : t("To subscribe, ask an administrator to let you add remote songs.");
    return emptyState(
      "podcast",
      t("No podcasts yet"),
      advice,
      add,
      mayAdd && button(t("Import OPML"), importOpml),
    );
  }
  const more = menuButton(() => [
    mayAdd && [t("Import OPML"), importOpml],
    [t("Export OPML"), () => downloadExport("/podcasts/opml")],
  ]);
  return [
    heading(
      t("Podcasts"),
      t("{count} podcast|{count} podcasts", { count: podcasts.length }),
      add,
      checkButton(),
      more,
    ),
    grid(whole(podcasts), podcastTile, t("Podcasts"), signal),
    section(t("Latest episodes"), await episodeList(undefined, signal)),
  ];
}

export async function podcastView({ params, signal }) {
  const podcast = (await podcastsFor(signal)).find(({ id }) => String(id) === params.id);
  if (!podcast)
    return emptyState("podcast", t("No such podcast"), t("You do not subscribe to it."));
  const { id, title, author, description, error, keep } = podcast;
  const path = `/podcasts/feeds/${id}`;
  async function unsubscribe() {
    const consequence = t("Episodes that are favorites, begun or in a playlist will still play.");
    if (
      !(await confirmDialog(
        t("Unsubscribe from {title}?", { title }),
        consequence,
        t("Unsubscribe"),
      ))
    )
      return;
    await api.delete(path);
    go("#/podcasts");
  }
  const choices = Object.fromEntries(
    [...KEEP, keep].map((n) => [n, t("Keep the last {count}", { count: n })]),
  );
  const setKeep = (n) => api.put(path, { keep: Number(n) }).then(refresh);
  const controls = [checkButton(), button(t("Unsubscribe"), unsubscribe)];
  return [
    hero(
      cover(podcast.cover_url, 400, "podcast", title),
      title,
      [author, standing(podcast)],
      controls,
    ),
    error &&
      notice(
        "bad",
        t("The feed at {url} cannot be read. {reason}", {
          url: podcast.url,
          reason: fromServer(error),
        }),
      ),
    description && h("p.podcasts-text.podcasts-about", description),
    section(
      t("Episodes"),
      await episodeList(id, signal),
      select(t("Episodes to keep"), choices, String(keep), setKeep),
    ),
  ];
}
