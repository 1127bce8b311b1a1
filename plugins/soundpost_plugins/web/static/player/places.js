// Keeping the listener's place in a book or an episode.
import { isAway, serverReturn } from "./connection.js";
import { player, position } from "./engine.js";

const WHILE_PLAYING = 10_000;
const WORTH_SENDING = 600_000; // later, another player may well have gone on from there

const whole = ({ id, kind, album_id }) => (kind === "audiobook" ? `book ${album_id}` : id);

/**
 * While a song that `suits` plays, `send(song, at)` is called now and then, and when it stops.
 * Gives `start(signal)`, and `save()`, which resolves once the server knows the latest place.
 */
export function placeKeeper({ suits, send, place = position }) {
  let heard = null;
  let sent = null;
  let saving = Promise.resolve();
  const latest = new Map(); // by book or episode, until the server has it

  async function put(entry) {
    const { song, at, time } = entry;
    const isWanted = () => latest.get(whole(song)) === entry && Date.now() - time < WORTH_SENDING;
    try {
      await send(song, at);
    } catch (error) {
      if (isAway(error)) return void serverReturn(isWanted).then(() => isWanted() && inTurn(entry));
    }
    if (isWanted()) latest.delete(whole(song));
  }

  function inTurn(entry) {
    saving = document.hidden ? put(entry) : saving.then(() => put(entry));
  }

  function save() {
    if (heard) {
      [sent, heard] = [{ ...heard, time: Date.now() }, null];
      latest.set(whole(sent.song), sent);
      inTurn(sent);
    }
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
