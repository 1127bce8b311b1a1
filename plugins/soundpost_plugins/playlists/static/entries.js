import { api, fromServer, songsByIds } from "soundpost";

export const FAVOURITES = 1;
const RADIO_FAVOURITES = 2;

/** Whether a playlist is one of the two that list the songs with a heart. */
export const isFavourites = (playlist) => [FAVOURITES, RADIO_FAVOURITES].includes(playlist.id);

/** The server names those two, so they alone are translated. */
export const nameOf = (playlist) =>
  isFavourites(playlist) ? fromServer(playlist.name) : playlist.name;

export const idsInPlaylist = async (id) => (await api.get(`/playlists/${id}/song-ids`)).ids;

/** Its entries, and a list's source in which missing and wanted songs keep their places. */
export async function readEntries(id, signal) {
  const { ids, missing } = await api.get(
    `/playlists/${id}/song-ids`,
    { with_missing: true },
    signal,
  );
  const absent = new Map(
    missing.map((song) => [song.id, { ...song, isGone: true, isMissing: true }]),
  );
  function sourceOf(current) {
    const songs = songsByIds(current);
    const has = (index) => absent.has(current()[index]) || songs.has(index);
    const at = (index) => absent.get(current()[index]) ?? songs.at(index);
    return Object.create(songs, { has: { value: has }, at: { value: at } });
  }
  return { ids, sourceOf, isHere: (id) => !absent.has(id) };
}

export const starredNow = () => ({ starred_at: new Date().toISOString() });

/** What decides the random order of a smart playlist. */
export const newSeed = () => Math.floor(Math.random() * 2 ** 31);
