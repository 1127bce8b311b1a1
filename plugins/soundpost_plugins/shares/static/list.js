import {
  api,
  confirmDialog,
  edited,
  emptyState,
  facts,
  h,
  heading,
  icon,
  iconButton,
  may,
  openMenu,
  refresh,
  songCount,
  t,
  tabs,
} from "soundpost";
import { expiry, shareForm, showLink } from "./sharing.js";

const SYMBOLS = { songs: "song", album: "album", playlist: "playlist" };
const TROUBLES = {
  expired: t("This link has expired."),
  suspended: t("It does not work while its owner may not share."),
  empty: t("Its songs are gone or hidden, so it does not work."),
};

export async function sharesView({ query, signal }) {
  const everyone = may("administrator") && query.of === "everyone";
  const { shares } = await api.get("/shares", { everyone }, signal);
  const whose = [
    [t("Yours"), "#/shares", !everyone],
    [t("Everyone's"), "#/shares?of=everyone", everyone],
  ];
  const advice = t("Choose “Share” in the menu of a song, an album or a playlist.");
  const rows = shares.map((share) => row(share, everyone));
  return [
    heading(t("Shared links"), t("{count} link|{count} links", { count: shares.length })),
    may("administrator") && tabs(t("Whose links"), whose),
    shares.length
      ? h("ul.shares", { "aria-label": t("Links") }, rows)
      : emptyState("link", t("No links yet"), advice),
  ];
}

function row(share, withOwner) {
  const name = share.title || t("Link {id}", { id: String(share.id) });
  const path = `/shares/${share.id}`;
  const save = (values) => api.put(path, edited(share, values));
  const change = async () =>
    (await shareForm(t("Change the link"), share, t("Save"), save)) && refresh();
  const revoke = async () => {
    const consequence = t("It stops working at once, also for those who are listening.");
    if (!(await confirmDialog(t("Revoke the link to {name}?", { name }), consequence, t("Revoke"))))
      return;
    await api.delete(path);
    refresh();
  };
  const items = [share.path && may("share") && [t("Change"), change], [t("Revoke"), revoke]];
  const more = iconButton("more", t("More for {name}", { name }), () => openMenu(more, items));
  const about = facts(
    withOwner && t("By {user}", { user: share.user }),
    songCount(share.song_count),
    t("{count} visit|{count} visits", { count: share.visit_count }),
    share.download && t("Downloads allowed"),
    expiry(share),
  );
  return h(
    "li",
    icon(SYMBOLS[share.kind]),
    h(
      "div",
      h("p.title", facts(name, share.artist)),
      share.description && h("p", share.description),
      h("p.muted", about),
      share.state !== "open" && h("p.problem", TROUBLES[share.state]),
    ),
    share.path && iconButton("link", t("Show the link to {name}", { name }), () => showLink(share)),
    more,
  );
}
