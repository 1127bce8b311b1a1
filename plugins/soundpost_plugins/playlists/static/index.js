import { button, lazy, may, queue, songsDragged, t } from "soundpost";
import { coverItems } from "./cover.js";

const favouriteAlbumsView = lazy(() => import("./favourites.js"), "favouriteAlbumsView");
const favouriteArtistsView = lazy(() => import("./favourites.js"), "favouriteArtistsView");
const favouriteSongsView = lazy(() => import("./favourites.js"), "favouriteSongsView");
const addToPlaylist = lazy(() => import("./picker.js"), "addToPlaylist");
const playlistView = lazy(() => import("./playlist.js"), "playlistView");
const playlistsView = lazy(() => import("./playlists.js"), "playlistsView");
const orderView = lazy(() => import("./order.js"), "orderView");
const rulesView = lazy(() => import("./rules.js"), "rulesView");
const showTray = lazy(() => import("./tray.js"), "showTray");
const unmatchedSection = lazy(() => import("./unmatched.js"), "unmatchedSection");

export default function (page) {
  page.route("/favorites", favouriteSongsView);
  page.route("/favorites/albums", favouriteAlbumsView);
  page.route("/favorites/artists", favouriteArtistsView);
  page.navigation(t("Favorites"), "/favorites", { symbol: "heart", order: 10 });
  page.route("/playlists", playlistsView);
  page.route("/playlists/:id", playlistView);
  page.icon("reorder", "M8 19V5M4 9l4-4 4 4M16 5v14M12 15l4 4 4-4");
  page.route("/playlists/order", orderView);
  page.route("/playlists/:id/rules", rulesView, { access: "member" });
  page.navigation(t("Playlists"), "/playlists", { symbol: "playlist", isTab: true, order: 20 });
  page.menu("songs", adding, { access: "member", order: 20 });
  page.menu("playlist", coverItems, { order: 10 });
  page.section("playlist", unmatchedSection, { access: "administrator", order: 10 });
  songsDragged.listen((...drag) => may("member") && showTray(...drag), page.signal);
  const save = () => button(t("Save"), () => addToPlaylist(queue.ids));
  page.section("queue", save, { access: "member", order: 10 });
}

const adding = ({ ids, type }) => [
  [t("Add to a playlist"), async () => addToPlaylist(await ids(), type)],
];
