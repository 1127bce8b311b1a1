// The lines of a playlist's file that match no song.
import { api, button, fold, h, openDialog, t, verdict } from "soundpost";

const MOST_LISTED = 1000;

const listOf = (lines) => [
  h(
    "ul.playlists-lines",
    { tabIndex: 0, "aria-label": t("Lines that match no song") },
    lines.slice(0, MOST_LISTED).map((line) => h("li", line)),
  ),
  lines.length > MOST_LISTED &&
    h("p.muted", t("The first {count} are listed.", { count: MOST_LISTED })),
];

const summary = (lines) =>
  t("{count} song not in your library|{count} songs not in your library", { count: lines.length });

export const showUnmatched = (lines) =>
  openDialog(summary(lines), (close) => {
    const open = button(t("Open the playlist"), () => close(), { kind: "primary" });
    return h(".form", listOf(lines), h(".actions", open));
  });

/** For a playlist that follows a file in a music folder. */
export async function unmatchedSection({ playlist, signal }) {
  if (!playlist.labels.includes("auto_created")) return null;
  const { lines } = await api.get(`/playlists/${playlist.id}/unmatched`, {}, signal);
  return lines.length > 0 && h(".section", fold(verdict("caution", summary(lines)), listOf(lines)));
}
