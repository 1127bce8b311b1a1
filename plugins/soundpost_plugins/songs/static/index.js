import { api, button, go, lazy, link, t } from "soundpost";
import { localAlbumItems, localSongItems } from "./deleting.js";
import { recentlyAdded } from "./home.js";
import { addRadio, homePageItems, radioItems, radiosView } from "./radios.js";
import { addLink, remoteAlbumItems, remoteSongItems } from "./remote.js";

const albumsView = lazy(() => import("./albums.js"), "albumsView");
const albumView = lazy(() => import("./albums.js"), "albumView");
const artistView = lazy(() => import("./artist.js"), "artistView");
const artistsView = lazy(() => import("./artists.js"), "artistsView");
const composersView = lazy(() => import("./artists.js"), "composersView");
const foldersView = lazy(() => import("./folders.js"), "foldersView");
const genresView = lazy(() => import("./genres.js"), "genresView");
const genreView = lazy(() => import("./genres.js"), "genreView");
const searchView = lazy(() => import("./search.js"), "searchView");
const songsView = lazy(() => import("./songs.js"), "songsView");
const totalsPanel = lazy(() => import("./totals.js"));
const worksView = lazy(() => import("./works.js"), "worksView");
const workView = lazy(() => import("./works.js"), "workView");

const ROUTES = {
  "/albums": albumsView,
  "/albums/:id": albumView,
  "/artists": artistsView,
  "/artists/:id": artistView,
  "/composers": composersView,
  "/composers/works": worksView,
  "/work": workView,
  "/songs": songsView,
  "/genres": genresView,
  "/genres/:name": genreView,
  "/folders": foldersView,
  "/radios": radiosView,
  "/search": searchView,
};
const MOST_ARTISTS = 3;

export default function (page) {
  for (const [path, view] of Object.entries(ROUTES)) page.route(path, view);
  page.route("/", albumsView, { order: 200 }); // late, so that any plugin's home page comes first
  const group = "library";
  page.navigation(t("Albums"), "/albums", { group, symbol: "album", isTab: true, order: 10 });
  page.navigation(t("Artists"), "/artists", { group, symbol: "artist", isTab: true, order: 20 });
  page.navigation(t("Songs"), "/songs", { group, symbol: "song", order: 30 });
  page.navigation(t("Genres"), "/genres", { group, symbol: "genre", order: 40 });
  page.navigation(t("Composers"), "/composers", { group, symbol: "lyrics", order: 50 });
  page.navigation(t("Folders"), "/folders", { group, symbol: "folder", order: 70 });
  page.navigation(t("Radios"), "/radios", { symbol: "radio", order: 50 });
  page.section("home", recentlyAdded, { order: 30 });
  page.section("library", totalsPanel, { order: 20 });
  const asSong = ({ url }) => button(t("Add as a song"), () => addLink(url), { kind: "primary" });
  page.section("unknown-link", asSong, { order: 10 });
  page.section("unknown-link", ({ url }) => button(t("Add as a radio"), () => addRadio(url)));
  page.menu("song", homePageItems, { order: 190 });
  page.menu("song", places, { order: 200 });

  page.route(
    "/manage/song/:id",
    lazy(() => import("./editor.js")),
  );
  const edit = ({ id }) => [[t("Edit"), () => go(`#/manage/song/${id}`)]];
  page.menu("song", edit, { access: "administrator", order: 220 });
  const last = { access: "administrator", order: 230 };
  page.menu("song", remoteSongItems, last);
  page.menu("song", radioItems, last);
  page.menu("song", localSongItems, last);
  page.menu("album", remoteAlbumItems, last);
  page.menu("album", localAlbumItems, last);
}

function places({ type, album_id, artists }) {
  const names = type === "radio" ? [] : artists.slice(0, MOST_ARTISTS);
  return [
    "-",
    album_id && [t("Go to the album"), () => go(`#/albums/${album_id}`)],
    ...names.map((name) => [t("Go to {name}", { name }), () => goToArtist(name)]),
  ];
}

async function goToArtist(name) {
  const { artists } = await api.get("/artists", { keyword: name, limit: 1000 });
  const artist = artists.find((each) => each.name.toLowerCase() === name.toLowerCase());
  go(artist ? `#/artists/${artist.id}` : link("/search", { q: name }));
}
