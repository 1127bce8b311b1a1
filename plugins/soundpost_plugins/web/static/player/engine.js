import { api, request } from "../core/api.js";
import { channel, sleep } from "../core/events.js";
import { t } from "../core/language.js";
import { lookUp } from "../library/songs.js";
import { isAway, isReachable, serverReturn } from "./connection.js";
import { audio, decks, load as loadDeck, onAudio, spare, swapDecks, unload } from "./decks.js";
import { addressOf, noteChange, versionsOf } from "./formats.js";
import { approach, joined, lineUp, takeOver } from "./gapless.js";

const MOST_RETRIES = 4;
const MOST_RECONNECTS = 8;
const RETRY_PAUSE = 1000;
const LONGEST_PAUSE = 15_000;
const STALLED_AFTER = 1500;
const STEADY_AFTER = 10; // seconds of sound, after which earlier failures no longer count
const PASSING = ["conflict", "rate_limited", "still_healing"];
const UNDECODABLE = { code: "undecodable", message: t("This browser cannot decode it.") };
const OFF_AIR = { code: "off_air", message: t("Its stream keeps ending.") };

/**
 * Plays one song at a time. `changed` is about the song and its state, `ticked` about the clock.
 * `awaited` is "server" or "station" while that is away.
 */
export const player = {
  song: null,
  isPlaying: false,
  isWaiting: false,
  awaited: null,
  changed: channel(),
  ticked: channel(),
  ended: channel(),
  failed: channel(),
  vanished: channel(),
};

// `offset` is what the server left out at the start, and `start` where to begin once loaded.
// `versions` are those still to be tried. A take that `isHeld` loads nothing.
let take = null;
let watchdog = null;

const isRadio = () => player.song?.type === "radio";

export function position() {
  if (!take) return 0;
  return take.isLoaded && audio.readyState ? take.offset + audio.currentTime : take.start;
}

export function duration() {
  if (!player.song || isRadio()) return 0;
  const measured = take.isLoaded && Number.isFinite(audio.duration) ? audio.duration : 0;
  return player.song.duration || take.offset + measured;
}

function update(values) {
  Object.assign(player, values);
  if (!player.isWaiting) player.awaited = null;
  else if (!watchdog) watchdog = setTimeout(checkStall, STALLED_AFTER);
  player.changed.tell();
  player.ticked.tell();
}

/** Turn to a song, or to none. Nothing is fetched until it plays. */
export function cue(song, start = 0) {
  const versions = takeOver(start ? null : song);
  take = song && { start, offset: 0, retries: 0, versions, isLoaded: Boolean(versions) };
  if (!versions) unload(audio);
  update({ song, isPlaying: false, isWaiting: false });
  if (versions && song.type === "remote") refreshSong().catch(() => null);
}

/** Fall silent until the next `cue`. Play and Pause only say what is to happen then. */
export function hold(shouldPlay, awaited = null) {
  take = { start: 0, offset: 0, isHeld: true };
  unload(audio);
  update({ isPlaying: shouldPlay, isWaiting: shouldPlay, awaited });
}

function load(from, { isCut } = {}) {
  const versions = take.versions ?? versionsOf(player.song);
  const start = isRadio() ? 0 : from;
  const offset = isCut || versions[0].format ? start : 0;
  take = { ...take, start, offset, versions, isLoaded: true };
  loadDeck(audio, player.song, addressOf(player.song, versions[0], offset));
  if (start > offset) audio.currentTime = start;
  if (player.isPlaying) resume();
}

function resume() {
  const tried = take;
  audio.play().then(
    () => {
      tried.hasPlayed = true;
    },
    // Other refusals arrive as the element's error event.
    (error) => error.name === "NotAllowedError" && take === tried && onForbidden(),
  );
}

/** Some phones let only the deck that was tapped play, so that one gets a try. */
function onForbidden() {
  if (take.hasSwapped) return pause();
  const start = position();
  lineUp(null);
  swapDecks();
  unload(spare);
  take.hasSwapped = true;
  load(start);
}

export function play() {
  if (!take) return;
  if (!spare.src) spare.load(); // within a tap, this lets it start by itself later
  update({ isPlaying: true, isWaiting: !take.isLoaded });
  if (take.isHeld) return;
  if (take.isLoaded) resume();
  else load(take.start);
}

export function pause() {
  // A radio comes back live, and what has broken off is fetched again.
  if (!take?.isHeld && (isRadio() || player.awaited || audio.error)) {
    return cue(player.song, isRadio() ? 0 : position());
  }
  audio.pause();
  update({ isPlaying: false, isWaiting: false });
}

export function seek(seconds) {
  if (!duration() || take.isHeld) return;
  const target = Math.max(0, Math.min(seconds, duration() - 0.25));
  const within = target - take.offset;
  const { seekable } = audio;
  const reach = seekable.length ? seekable.end(seekable.length - 1) : 0;
  if (!take.isLoaded) take.start = target;
  else if (!audio.readyState || audio.error) load(target);
  else if (within >= 0 && within <= reach && Number.isFinite(reach)) audio.currentTime = within;
  else load(target, { isCut: true }); // a running transcode has no ranges
  player.ticked.tell();
}

/** Show what the server now knows of the song: it may have been healed, edited or deleted. */
export async function refreshSong() {
  const { id } = player.song;
  const [song] = await lookUp([id]);
  if (player.song?.id !== id || take.isHeld) return;
  if (song.isGone) player.vanished.tell();
  else if (JSON.stringify(song) !== JSON.stringify(player.song)) update({ song });
}

/** If this song is playing, fetch it again, since its source has changed. */
export async function reloadSong(id) {
  noteChange(id);
  lineUp(null);
  if (player.song?.id !== id || take.isHeld) return;
  if (take.isLoaded && player.isPlaying) load(position());
  else cue(player.song, position());
  await refreshSong();
}

export const prefetch = (song) => api.get(song.url, { prefetch: 1, ...versionsOf(song)[0] });

/** An element goes on asking a server that is down for a long time, and says nothing of it. */
async function checkStall() {
  const stalled = take;
  const isStalled = () => take === stalled && player.isWaiting && !player.awaited;
  const isDown = isStalled() && !(await isReachable());
  watchdog = player.isWaiting ? setTimeout(checkStall, STALLED_AFTER) : null;
  if (!isDown || !isStalled()) return;
  if (take.isHeld) update({ awaited: "server" });
  else await waitForServer();
}

async function waitForServer() {
  const waiting = { ...take, start: position(), isLoaded: false };
  take = waiting;
  unload(audio);
  update({ isWaiting: player.isPlaying, awaited: "server" });
  await serverReturn(() => take === waiting && player.isPlaying);
  if (take !== waiting || !player.isPlaying) return;
  update({ awaited: null });
  load(take.start);
}

/** The element does not say what the server answered, so ask again. */
async function refusal(song, query) {
  const asking = new AbortController();
  try {
    await request("GET", song.url, { query, signal: asking.signal });
    return null;
  } catch (error) {
    return error;
  } finally {
    asking.abort();
  }
}

/** The audio has broken off, or a radio's stream has ended. */
async function recover() {
  const [failed, { song }, start] = [take, player, position()];
  const isNetwork = audio.error?.code === MediaError.MEDIA_ERR_NETWORK;
  const wasOnAir = isRadio() && take.hasPlayed;
  if (start - take.start > STEADY_AFTER) take.retries = 0;
  update({ isWaiting: player.isPlaying, awaited: wasOnAir ? "station" : null });
  const error = await refusal(song, take.versions[0]);
  if (take !== failed) return;
  if (isAway(error)) return waitForServer();
  const isPassing = PASSING.includes(error?.code) || (wasOnAir && error?.status !== 404);
  // After a restart of the server, the first failure may look like a file that is no audio.
  const isDoubtful = !error && (isNetwork || (!audio.readyState && !take.retries));
  if ((isPassing || isDoubtful) && take.retries < (wasOnAir ? MOST_RECONNECTS : MOST_RETRIES)) {
    if (isPassing) await sleep(Math.min(RETRY_PAUSE * 2 ** take.retries, LONGEST_PAUSE));
    if (take !== failed) return;
    take.retries++;
    return load(start);
  }
  if (!error && take.versions.length > 1) {
    take.versions = take.versions.slice(1);
    return load(start);
  }
  const shouldGoOn = player.isPlaying && !isRadio();
  cue(song, isRadio() ? 0 : start);
  player.failed.tell(error ?? (wasOnAir ? OFF_AIR : UNDECODABLE), shouldGoOn);
}

const on = (name, listener) => onAudio(name, () => take?.isLoaded && listener());
on("error", () => audio.error && recover());
on("timeupdate", () => {
  player.ticked.tell();
  if (duration()) approach(duration() - position());
});
on("waiting", () => update({ isWaiting: player.isPlaying }));
on("playing", () => audio.paused || update({ isPlaying: true, isWaiting: false }));
// The system pauses it too, as when headphones are unplugged.
on("pause", () => audio.paused && !audio.ended && !audio.error && audio.readyState && pause());
on("loadedmetadata", () => player.song.type === "remote" && refreshSong().catch(() => null));
on("ended", () => (isRadio() ? recover() : player.ended.tell()));
joined.listen(player.ended.tell);

// A view may have audio elements of its own, and only one thing sounds at a time.
addEventListener(
  "play",
  ({ target }) => {
    if (!decks.includes(target) && player.isPlaying) pause();
    for (const other of document.querySelectorAll("audio")) {
      if (other !== target && !decks.includes(other)) other.pause();
    }
  },
  { capture: true },
);
