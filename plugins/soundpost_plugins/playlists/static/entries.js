import { api, fromServer } from "soundpost";

export const FAVOURITES = 1;
const RADIO_FAVOURITES = 2;

/** Whether a playlist is one of the two that list the songs with a heart. */
export const isFavourites = (playlist) => [FAVOURITES, RADIO_FAVOURITES].includes(playlist.id);

/** The server names those two, so they alone are translated. */
export const nameOf = (playlist) =>
  isFavourites(playlist) ? fromServer(playlist.name) : playlist.name;

export const idsInPlaylist = async (id) => (await api.get(`/playlists/${id}/song-ids`)).ids;

export const starredNow = () => ({ starred_at: new Date().toISOString() });

/** What decides the random order of a smart playlist. */
export const newSeed = () => Math.floor(Math.random() * 2 ** 31);
