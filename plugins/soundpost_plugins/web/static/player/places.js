// Keeping the listener's place in a book or an episode.
import { isAway, serverReturn } from "./connection.js";
import { player, position } from "./engine.js";

const WHILE_PLAYING = 10_000;

/**
 * While a song that `suits` plays, `send(song, at)` is called now and then, and when it stops.
 * Gives `start(signal)`, and `save()`, which resolves once the server knows the latest place.
 */
export function placeKeeper({ suits, send, place = position }) {
  let heard = null;
  let sent = null;
  let saving = Promise.resolve();

  async function sendAgain(unsent) {
    const isLatest = () => sent === unsent && !heard;
    await serverReturn(isLatest);
    if (!isLatest()) return;
    heard = unsent;
    save();
  }

  function save() {
    if (!heard) return saving;
    const now = { ...heard, time: Date.now() };
    [sent, heard] = [now, null];
    const put = () =>
      send(now.song, now.at).catch((error) => void (isAway(error) && sendAgain(now)));
    saving = document.hidden ? put() : saving.then(put);
    return saving;
  }

  /** Only what plays moves the place, so a page that stands open never undoes another player's. */
  function onTick() {
    const { song, isPlaying, isWaiting } = player;
    if (heard && (heard.song.id !== song?.id || !isPlaying)) save();
    if (!song || !suits(song) || !isPlaying || isWaiting) return;
    heard = { song, at: place() };
    if (sent?.song.id !== song.id || Date.now() - sent.time > WHILE_PLAYING) save();
  }

  function start(signal) {
    player.ticked.listen(onTick, signal);
    addEventListener("pagehide", save, { signal });
    document.addEventListener("visibilitychange", save, { signal });
  }

  return { save, start };
}
