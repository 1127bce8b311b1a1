import { lazy, player, ratingButtons, t, toggleFavourite, withMarks } from "soundpost";
import { bookmarkHere, bookmarkItems } from "./bookmarks.js";
import { continueListening, forgottenFavourites, recentlyPlayed } from "./home.js";
import { playlistItems } from "./playlist.js";
import { selectionItems } from "./selection.js";

const bookmarksView = lazy(() => import("./bookmark-list.js"), "bookmarksView");
const historyView = lazy(() => import("./history.js"), "historyView");

export default function (page) {
  page.route("/history", historyView);
  page.route(
    "/history/top",
    lazy(() => import("./top.js"), "topView"),
  );
  page.route(
    "/history/top/:kind",
    lazy(() => import("./top.js"), "wholeTopView"),
  );
  page.navigation(t("Recently played"), "/history", { symbol: "history", order: 30 });
  page.route("/bookmarks", bookmarksView);
  page.navigation(t("Bookmarks"), "/bookmarks", { symbol: "bookmark", order: 40 });
  page.menu("song", markItems, { order: 10 });
  page.menu("song", bookmarkItems, { order: 20 });
  page.menu("selection", selectionItems, { order: 10 });
  page.menu("playlist", playlistItems, { order: 90 });
  page.section("home", continueListening, { order: 10 });
  page.section("home", recentlyPlayed, { order: 40 });
  page.section("home", forgottenFavourites, { order: 60 });
  page.shortcut("f", t("Favorite"), () => player.song && toggleFavourite("song", player.song));
  page.shortcut("b", t("Bookmark this place"), bookmarkHere);
}

function markItems(song) {
  const label = withMarks("song", song).starred_at
    ? t("Remove from Favorites")
    : t("Add to Favorites");
  return [[label, () => toggleFavourite("song", song)], ratingButtons("song", song)];
}
