import { api } from "../core/api.js";
import { clock } from "../core/format.js";
import { t } from "../core/language.js";
import { may } from "../core/me.js";
import { go } from "../core/router.js";
import { recall, remember } from "../core/storage.js";
import { marked, withMarks } from "../library/marks.js";
import { lookUp, songById } from "../library/songs.js";
import { toast } from "../ui/toast.js";
import { isAway, serverReturn } from "./connection.js";
import { isSpoken, onAudio } from "./decks.js";
import {
  cue,
  duration,
  hold,
  pause,
  play,
  player,
  position,
  prefetch,
  refreshSong,
  seek,
} from "./engine.js";
import { lineUp } from "./gapless.js";
import { change, insert, neighbour, queue, remove, replaceId, shuffled } from "./queue.js";
import { beginListen, endListen } from "./reports.js";
import { sleepAt, sleepTimer } from "./sleep-timer.js";

const RESTART_AFTER = 3;
const RADIO_CHECK = 15_000;
const MOST_FAILURES = 3;
let turns = 0;
let failures = 0;
let playedFrom = {};
let upcoming = null;

// Preparations must not interrupt the music with their failures.
export const quietly = (promise) => promise.catch(() => null);

export async function turnTo(index, { shouldPlay = true, start, follows } = {}) {
  const turn = ++turns;
  const id = queue.ids[index];
  let song = upcoming?.id === id && upcoming;
  endListen();
  if (index !== queue.index) change({ index });
  upcoming = null;
  if (!song) {
    hold(shouldPlay);
    song = await patiently(id, () => turn === turns);
    if (turn !== turns) return;
    shouldPlay = player.isPlaying;
  }
  if (song.isGone) {
    cue(null);
    if (index + 1 < queue.ids.length) return turnTo(index + 1, { shouldPlay });
    return toast(t("That song is no longer in the library."));
  }
  if (song.id !== id) replaceId(id, song.id);
  cue(song, start ?? placeIn(song, follows));
  if (!shouldPlay) return;
  play();
  if (song.position && !start && !isSpoken(song)) offerBookmark(song);
  quietly(api.post(`/songs/${id}/activate`));
  beginListen(playedFrom);
}

/** Look a song up, for as long as the server is away and `isWanted()` holds. */
async function patiently(id, isWanted) {
  while (isWanted()) {
    try {
      return await songById(id);
    } catch (error) {
      if (!isWanted()) return;
      if (!isAway(error)) {
        cue(null);
        throw error;
      }
      hold(player.isPlaying, "server");
      await serverReturn(isWanted);
    }
  }
}

/** What is spoken goes on where it was left, unless that is its end or its book has led to it. */
function placeIn({ kind, position: at, duration: end }, follows) {
  const resumes = isSpoken({ kind }) && !(follows && kind === "audiobook");
  return resumes && at < (end || Infinity) - RESTART_AFTER ? at : 0;
}

function offerBookmark({ id, title, position: at }) {
  toast(t("{title} has a bookmark", { title }), {
    action: [t("Resume at {time}", { time: clock(at) }), () => resumeSong(id, at)],
  });
}

/** Play a song from `start` seconds. The rest of the queue follows it. */
export function resumeSong(id, start) {
  if (queue.ids[queue.index] === id) return turnTo(queue.index, { start });
  const index = Math.min(queue.index + 1, queue.ids.length);
  insert([id], true);
  return turnTo(index, { start });
}

/** Replace the queue, and play from `at` seconds into the song at index `start`. */
export function playList(ids, { start, at, shuffle, repeat, context = {} } = {}) {
  if (!ids.length) return toast(t("There is nothing to play here."));
  playedFrom = context;
  failures = 0;
  if (repeat) change({ repeat });
  // Picking a song keeps shuffling as it is.
  if (shuffle ?? (start !== undefined && queue.ranks)) {
    change(shuffled(ids, start ?? Math.floor(Math.random() * ids.length)));
  } else change({ ids, index: start ?? 0, ranks: null });
  return turnTo(queue.index, { start: at });
}

export function enqueue(ids, { isNext = false, isQuiet = false } = {}) {
  if (!ids.length) return isQuiet || toast(t("There is nothing to add."));
  const wasEmpty = !queue.ids.length;
  insert(ids, isNext);
  const count = ids.length;
  const news = isNext
    ? t("{count} song will play next|{count} songs will play next", { count })
    : t("{count} song added to the queue|{count} songs added to the queue", { count });
  if (!isQuiet) toast(news);
  if (wasEmpty) return turnTo(0, { shouldPlay: false });
}

export function removeFromQueue(indexes) {
  if (indexes.length === queue.ids.length) return clearQueue();
  const gone = new Set(indexes);
  const wasCurrent = gone.has(queue.index);
  const follows = (_id, place) => place > queue.index && !gone.has(place);
  const shouldPlay = player.isPlaying && queue.ids.some(follows);
  remove((_id, place) => gone.has(place));
  if (wasCurrent) return turnTo(queue.index, { shouldPlay });
}

/** The song that plays has been deleted. */
function onVanished() {
  const { id, title } = player.song;
  toast(t("{title} is no longer in the library.", { title }));
  endListen();
  remove((each) => each === id);
  return queue.ids.length ? turnTo(queue.index, { shouldPlay: false }) : cue(null);
}

export function clearQueue() {
  const { ids, index, ranks } = queue;
  const start = position();
  const undo = () => {
    change({ ids, index, ranks });
    return turnTo(index, { shouldPlay: false, start });
  };
  turns++;
  endListen();
  cue(null);
  change({ ids: [], index: 0, ranks: null });
  toast(t("The queue is cleared"), { action: [t("Undo"), undo] });
}

export const togglePlay = () => (player.isPlaying ? pause() : play());

export function next() {
  if (neighbour(1) !== null) return turnTo(neighbour(1));
  if (queue.ids.length) queue.ranOut.tell();
}

export function previous() {
  if (position() > RESTART_AFTER && player.song.type !== "radio") return seek(0);
  return neighbour(-1) === null ? seek(0) : turnTo(neighbour(-1));
}

export const skipBack = () => seek(position() - 15);
export const skipForward = () => seek(position() + 30);

async function prepareNext() {
  const id = queue.ids[neighbour(1)];
  lineUpNext();
  if (!id || id === upcoming?.id || !player.isPlaying || player.isWaiting) return;
  const song = await songById(id);
  if (id !== queue.ids[neighbour(1)]) return;
  upcoming = song;
  lineUpNext();
  if (!song.isGone && song.type !== "radio") await prefetch(song);
}

/** Only the tracks of one album run into each other. */
function lineUpNext() {
  const { song } = player;
  const goesOn = queue.repeat !== "one" && sleepTimer.until !== "song";
  const isNext = upcoming && upcoming.id === queue.ids[neighbour(1)];
  const isAlbum = song?.kind === "music" && song.album_id && song.album_id === upcoming?.album_id;
  lineUp(goesOn && isNext && isAlbum ? upcoming : null);
}

/** The player keeps its own copy of the song that plays, and of the next. */
export async function showEdit(id) {
  if (player.song?.id === id) await quietly(refreshSong());
  if (upcoming?.id === id) {
    const found = await quietly(lookUp([id]));
    if (found && upcoming?.id === id) [upcoming] = found;
    lineUpNext();
  }
}

function onEnded() {
  endListen({ isWhole: true });
  const shouldPlay = sleepTimer.until !== "song";
  if (!shouldPlay) sleepAt(null);
  if (queue.repeat === "one") return turnTo(queue.index, { shouldPlay, start: 0 });
  if (neighbour(1) !== null) return turnTo(neighbour(1), { shouldPlay, follows: true });
  cue(player.song);
  if (shouldPlay) queue.ranOut.tell();
}

/** Say why a song does not play. If it waits for review, that screen has the details. */
function announceFailure({ title }, { code, message }) {
  if (code !== "waiting_for_review") {
    return toast(t("{title} cannot be played. {reason}", { title, reason: message }), {
      isError: true,
    });
  }
  toast(t("{title} is waiting for review, as its source has died.", { title }), {
    isError: true,
    action: may("administrator") && [t("Review"), () => go("#/manage/review")],
  });
}

function onFailed(error, shouldGoOn) {
  announceFailure(player.song, error);
  if (shouldGoOn && ++failures < MOST_FAILURES && neighbour(1) !== queue.index) return next();
}

/** Bring back the last visit's song, paused where it was. */
export async function startPlayer() {
  player.ended.listen(onEnded);
  player.failed.listen(onFailed);
  player.vanished.listen(onVanished);
  sleepTimer.changed.listen(lineUpNext);
  // A radio never ends, so nothing else would show that it was deleted elsewhere.
  const isOnAir = () => player.isPlaying && player.song?.type === "radio";
  setInterval(() => isOnAir() && quietly(refreshSong()), RADIO_CHECK);
  marked.listen(() => {
    for (const song of [player.song, upcoming]) if (song) withMarks("song", song);
  });
  onAudio("playing", () => {
    failures = 0;
    if (player.song) beginListen(playedFrom);
    quietly(prepareNext());
  });
  queue.changed.listen(() => queue.ids[queue.index] === player.song?.id && quietly(prepareNext()));
  const keepPlace = () => {
    if (player.song) remember("place", { id: player.song.id, at: duration() && position() });
  };
  addEventListener("pagehide", keepPlace);
  document.addEventListener("visibilitychange", keepPlace);
  if (!queue.ids.length) return;
  const place = recall("place", {});
  const start = place.id === queue.ids[queue.index] ? place.at : 0;
  await turnTo(queue.index, { shouldPlay: false, start });
}
