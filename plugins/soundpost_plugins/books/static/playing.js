import { api, placeKeeper, playList, request, showMarks } from "soundpost";

let marked = null;

function send(song, at) {
  if (marked?.album_id === song.album_id && marked.id !== song.id) {
    showMarks("song", [marked.id], { position: undefined });
  }
  marked = song;
  showMarks("song", [song.id], { position: at });
  const body = { song_id: song.id, position: at };
  return request("PUT", `/books/${song.album_id}/place`, { body, keepalive: true });
}

export const places = placeKeeper({
  suits: ({ kind, album_id }) => kind === "audiobook" && album_id,
  send,
});

/** Fetch a book, or the list of them, once the server knows the latest place. */
export const afterSaving = (fetch) => places.save().then(fetch);

/** Play a book's files in order: from a chapter, or else from where it was left. */
export async function playBook(id, chapter) {
  const book = await afterSaving(() => api.get(`/books/${id}`));
  const place = chapter ?? book.place;
  const start = Math.max(0, book.song_ids.indexOf(place?.song_id));
  const at = place?.position ?? 0;
  return playList(book.song_ids, { start, at, shuffle: false, repeat: "off" });
}
