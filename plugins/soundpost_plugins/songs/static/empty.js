import { api, emptyState, h, hasRoute, may, refresh, sleep, t } from "soundpost";

const SCANNING = ["scanning", "importing", "creating_playlists"];
const SCAN_POLL = 1500;

export async function emptyLibrary(signal) {
  const scan =
    may("administrator") && (await api.get("/scan/progress", {}, signal).catch(() => null));
  if (SCANNING.includes(scan?.status)) {
    sleep(SCAN_POLL).then(() => signal.aborted || refresh());
    return emptyState(
      "search",
      t("Reading your music"),
      t("It appears here as the scan finds it."),
    );
  }
  const { count: songs } = await api.get("/songs/count", {}, signal);
  if (songs) {
    const advice = t(
      "The library has {count} song, but none that belongs here.|The library has {count} songs, but none that belongs here.",
      { count: songs },
    );
    return emptyState(
      "song",
      t("Nothing here"),
      advice,
      h("a.button", { href: "#/songs" }, t("See the songs")),
    );
  }
  if (!may("administrator")) {
    return emptyState(
      "album",
      t("Your library is empty"),
      t("Ask an administrator for some music."),
    );
  }
  return emptyState(
    "album",
    t("Your library is empty"),
    t("Choose a music folder and scan it, or add songs from a source."),
    h(
      "a.button.primary",
      { href: hasRoute("/welcome") ? "#/welcome" : "#/manage" },
      t("Add a music folder"),
    ),
    h("a.button", { href: "#/sources" }, t("See the sources")),
  );
}
