import { button, lazy, may, queue, songsDragged, t } from "soundpost";
import { coverItems } from "./cover.js";
import { favouriteAlbumsView, favouriteArtistsView, favouriteSongsView } from "./favourites.js";
import { addToPlaylist } from "./picker.js";
import { playlistView } from "./playlist.js";
import { playlistsView } from "./playlists.js";
import { showTray } from "./tray.js";
import { unmatchedSection } from "./unmatched.js";

export default function (page) {
  page.route("/favorites", favouriteSongsView);
  page.route("/favorites/albums", favouriteAlbumsView);
  page.route("/favorites/artists", favouriteArtistsView);
  page.navigation(t("Favorites"), "/favorites", { symbol: "heart", order: 10 });
  page.route("/playlists", playlistsView);
  page.route("/playlists/:id", playlistView);
  const rulesView = lazy(() => import("./rules.js"), "rulesView");
  page.route("/playlists/:id/rules", rulesView, { access: "member" });
  page.navigation(t("Playlists"), "/playlists", { symbol: "playlist", isTab: true, order: 20 });
  page.menu("songs", adding, { access: "member", order: 20 });
  page.menu("playlist", coverItems, { order: 10 });
  page.section("playlist", unmatchedSection, { access: "administrator", order: 10 });
  if (may("member")) songsDragged.listen(showTray, page.signal);
  const save = () => button(t("Save"), () => addToPlaylist(queue.ids));
  page.section("queue", save, { access: "member", order: 10 });
}

const adding = ({ ids, type }) => [
  [t("Add to a playlist"), async () => addToPlaylist(await ids(), type)],
];
