import {
  albumCount,
  albumTile,
  artistRow,
  emptyState,
  grid,
  h,
  heading,
  pagedRoute,
  rows,
  t,
  tabs,
} from "soundpost";
import { FAVOURITES } from "./entries.js";
import { playlistView } from "./playlist.js";

const kinds = (shown) =>
  tabs(t("Favorites"), [
    [t("Songs"), "#/favorites", shown === "song"],
    [t("Albums"), "#/favorites/albums", shown === "album"],
    [t("Artists"), "#/favorites/artists", shown === "artist"],
  ]);

export async function favouriteSongsView(visit) {
  return [kinds("song"), await playlistView({ ...visit, params: { id: FAVOURITES } })];
}

function starredView(kind, { title, amount, none, advice, way }, list) {
  return async ({ signal }) => {
    const filter = { starred: true, sort: kind === "album" ? "starred_at" : "" };
    const found = await pagedRoute(`/${kind}s`, `${kind}s`, filter, signal);

    const all = h("a.button", { href: `#/${kind}s` }, way);
    return [
      kinds(kind),
      found.total
        ? [heading(title, amount(found.total)), list(found, signal)]
        : emptyState("heart", none, advice, all),
    ];
  };
}

const ALBUMS = {
  title: t("Favorite albums"),
  amount: albumCount,
  none: t("No favorite albums yet"),
  advice: t("Choose the heart on an album’s page to list it here."),
  way: t("Go to the albums"),
};
const ARTISTS = {
  title: t("Favorite artists"),
  amount: (count) => t("{count} artist|{count} artists", { count }),
  none: t("No favorite artists yet"),
  advice: t("Choose the heart on an artist’s page to list it here."),
  way: t("Go to the artists"),
};

export const favouriteAlbumsView = starredView("album", ALBUMS, (albums, signal) =>
  grid(albums, albumTile, t("Albums"), signal),
);

export const favouriteArtistsView = starredView("artist", ARTISTS, (artists, signal) =>
  rows(artists, artistRow, t("Artists"), signal),
);
