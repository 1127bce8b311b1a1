// The server lends this page the player's translator.
import { fromServer, locale, startLanguage, t } from "./language.js";

await startLanguage((tag) => `share/${tag}.json`);

const RENEW_AFTER = 3_600_000;
const $ = (id) => document.getElementById(id);
const audio = new Audio();
let share;
let current = -1;
let isConverted = false;
let isDragging = false;
let attempt = 0;

function showLabels() {
  document.title = t("Music shared with you");
  $("nothing").textContent = t("Nothing to play");
  $("download").querySelector("span").textContent = t("Download");
  $("songs").ariaLabel = t("Songs");
  $("player").ariaLabel = t("Player");
  $("previous").ariaLabel = t("Previous");
  $("next").ariaLabel = t("Next");
  $("position").ariaLabel = t("Position");
  showState();
}

const length = (minutes) =>
  minutes < 60
    ? t("{minutes} min", { minutes })
    : t("{hours} h {minutes} min", { hours: Math.floor(minutes / 60), minutes: minutes % 60 });

function clock(seconds) {
  const whole = Math.floor(seconds || 0);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const two = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}`;
}

const address = (what, query) =>
  `share/${what}?${new URLSearchParams({ ticket: share.ticket, ...query })}`;

/** The token goes in a body, which no log holds. Addresses get a ticket that soon runs out. */
async function ask(again) {
  const body = JSON.stringify({ token: location.hash.match(/\w+/)?.[0] ?? "", again });
  const headers = { "Content-Type": "application/json" };
  const response = await fetch("share/open", { method: "POST", headers, body }).catch(() => {
    throw new Error(t("The server cannot be reached."));
  });
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  const reason = response.status < 500 && fromServer(answer?.error);
  throw Object.assign(new Error(reason || t("The server is not sharing music at the moment.")), {
    isGone: response.status === 404,
  });
}

/** Resolves to the link as it is now, unless that fails. */
async function renew() {
  try {
    const now = await ask(true);
    Object.assign(share, { ticket: now.ticket, download: now.download });
    showDownloads();
    return now;
  } catch (error) {
    if (error.isGone) shut(error);
    else $("problem").textContent = error.message;
    return null;
  }
}

function shut(error) {
  audio.pause();
  $("reason").textContent = error.message;
  $("shut").hidden = false;
  $("share").hidden = $("player").hidden = true;
}

function show() {
  const { kind, title, artist, songs, expires_at } = share;
  const isOne = songs.length === 1;
  const minutes = Math.round(songs.reduce((sum, song) => sum + song.duration, 0) / 60);
  const amount = t("{count} song|{count} songs", { count: songs.length });
  const kinds = {
    songs: isOne ? t("Shared song") : t("Shared songs"),
    album: t("Shared album"),
    playlist: t("Shared playlist"),
  };
  const date = expires_at && new Date(expires_at).toLocaleDateString(locale, { dateStyle: "long" });
  document.title = [title, artist].filter(Boolean).join(" · ");
  $("kind").textContent = kinds[kind];
  $("title").textContent = title;
  $("artist").textContent = artist;
  $("facts").textContent = isOne ? "" : `${amount}${minutes ? ` · ${length(minutes)}` : ""}`;
  $("description").textContent = share.description;
  $("expiry").textContent = date
    ? t("Shared with Soundpost until {date}", { date })
    : t("Shared with Soundpost");
  if (share.has_cover) $("cover").src = address("cover");
  $("songs").replaceChildren(...songs.map(row));
  showDownloads();
  $("share").hidden = false;
}

function row(song, index) {
  const item = $("row").content.firstElementChild.cloneNode(true);
  item.querySelector(".number").textContent = index + 1;
  item.querySelector(".title").textContent = song.title;
  item.querySelector(".muted").textContent = song.artist === share.artist ? "" : song.artist;
  item.querySelector(".time").textContent = song.duration ? clock(song.duration) : "";
  item.querySelector("button").onclick = () => (index === current ? toggle() : play(index));
  item.querySelector("a").ariaLabel = t("Download {title}", { title: song.title });
  return item;
}

function showDownloads() {
  const offer = (link, query) => {
    link.hidden = !share.download;
    link.href = address("download", query);
  };
  offer($("download"), share.songs.length === 1 ? { song: share.songs[0].key } : {});
  for (const [index, link] of $("songs").querySelectorAll("a").entries()) {
    offer(link, { song: share.songs[index].key });
  }
}

function play(index) {
  const song = share.songs[index];
  if (!song) return;
  [current, isConverted, attempt] = [index, false, 0];
  for (const [place, item] of [...$("songs").children].entries()) {
    item.ariaCurrent = place === index ? "true" : null;
  }
  $("player").hidden = false;
  $("player").querySelector(".title").textContent = song.title;
  $("player").querySelector(".muted").textContent = song.artist;
  $("next").disabled = index === share.songs.length - 1;
  if (navigator.mediaSession) {
    const artwork = share.has_cover ? [{ src: $("cover").src }] : [];
    const { title, artist } = song;
    navigator.mediaSession.metadata = new MediaMetadata({ title, artist, artwork });
  }
  load(0);
}

function load(from) {
  $("problem").textContent = "";
  audio.src = address("play", { song: share.songs[current].key, convert: isConverted });
  audio.currentTime = from;
  audio.play().catch(() => {}); // the error event follows
  showProgress();
}

/** A browser does not say why: the ticket may be old, the link dead, or the format unknown. */
async function recover() {
  const [source, from] = [audio.src, audio.currentTime];
  showState();
  const now = await renew();
  if (!now || audio.src !== source) return;
  if (!now.songs.some(({ key }) => key === share.songs[current].key)) return goOnIn(now);
  attempt += 1;
  if (attempt > 2) {
    const { title } = share.songs[current];
    $("problem").textContent = t("“{title}” cannot be played at the moment.", { title });
    return;
  }
  isConverted ||= attempt === 2;
  load(from);
}

/** The song has been taken out of the playlist, so play the first that has not had its turn. */
function goOnIn(now) {
  const passed = new Set(share.songs.slice(0, current).map(({ key }) => key));
  [share, current] = [now, -1];
  $("player").hidden = true;
  show();
  play(share.songs.findIndex(({ key }) => !passed.has(key)));
}

function toggle() {
  if (current < 0 || audio.error) play(Math.max(current, 0));
  else if (audio.paused) audio.play().catch(() => {});
  else audio.pause();
}

function showState() {
  const isPlaying = !audio.paused && !audio.error;
  const [label, symbol] = isPlaying ? [t("Pause"), "#i-pause"] : [t("Play"), "#i-play"];
  $("toggle").ariaLabel = $("start").querySelector("span").textContent = label;
  for (const id of ["toggle", "start"]) $(id).querySelector("use").setAttribute("href", symbol);
}

function showProgress() {
  if (current < 0) return;
  const end = Number.isFinite(audio.duration) ? audio.duration : share.songs[current].duration;
  $("position").max = Math.floor(end);
  if (!isDragging) $("position").value = Math.floor(audio.currentTime);
  $("position").ariaValueText = $("elapsed").textContent = clock($("position").valueAsNumber);
  $("length").textContent = clock(end);
}

const next = () => play(current + 1);
const previous = () => play(audio.currentTime > 3 ? current : Math.max(current - 1, 0));

audio.onplay = audio.onpause = showState;
audio.ontimeupdate = audio.ondurationchange = showProgress;
audio.onwaiting = () => $("player").classList.add("waiting");
audio.oncanplay = audio.onemptied = () => $("player").classList.remove("waiting");
audio.onended = next;
audio.onerror = recover;
$("start").onclick = $("toggle").onclick = toggle;
$("next").onclick = next;
$("previous").onclick = previous;
$("cover").onload = () => $("cover").removeAttribute("hidden");
$("position").oninput = () => {
  isDragging = true;
  showProgress();
};
$("position").onchange = () => {
  isDragging = false;
  audio.currentTime = $("position").valueAsNumber;
};
navigator.mediaSession?.setActionHandler("nexttrack", next);
navigator.mediaSession?.setActionHandler("previoustrack", previous);
addEventListener("hashchange", () => location.reload());

showLabels();
try {
  share = await ask(false);
  show();
  setInterval(renew, RENEW_AFTER);
} catch (error) {
  shut(error);
}
