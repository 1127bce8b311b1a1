import { api, request } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { clock, facts, songCount } from "../core/format.js";
import { t } from "../core/language.js";
import { recall, remember } from "../core/storage.js";
import { songById } from "../library/songs.js";
import { button, iconButton } from "../ui/controls.js";
import { quietly, turnTo } from "./commands.js";
import { duration, player, position } from "./engine.js";
import { change, queue } from "./queue.js";

const SETTLE = 1000;
const WHILE_PLAYING = 15_000;
const WAIT_PER_SONG = 5;
const LONGEST_SAVED = 100_000;
// Browsers finish only requests under 64 KiB once the page has closed.
const LONGEST_KEPT_ALIVE = 5000;
const BROWSER = "web-";

const name = recall("player", BROWSER + Math.random().toString(36).slice(2, 8));
let saved;
let saving = Promise.resolve();
let timer = null;

/** Shows while the server has a queue that another player saved. */
export const offer = h("section.offer", { "aria-label": t("Saved queue"), hidden: true });

const here = () => ({ ids: queue.ids, index: queue.index, at: duration() && position() });
const isSaved = ({ ids, index, at }) =>
  ids === saved.ids && index === saved.index && Math.abs(at - saved.at) < 1;

/** A page that only stands open saves nothing, so it never replaces a newer queue. */
function save() {
  clearTimeout(timer);
  timer = null;
  if (!offer.hidden || isSaved(here())) return;
  saved = here();
  const { ids, index, at } = saved;
  const first = Math.max(0, Math.min(index, ids.length - LONGEST_SAVED));
  const song_ids = ids.slice(first, first + LONGEST_SAVED);
  const body = { song_ids, current: index - first, position: at, player: name };
  const keepalive = ids.length <= LONGEST_KEPT_ALIVE;
  const put = () =>
    request("PUT", "/queue", { body, keepalive }).catch(() => {
      saved = {}; // so that the next occasion tries again
    });
  saving = document.hidden ? put() : saving.then(put);
}

function saveSoon() {
  clearTimeout(timer);
  timer = setTimeout(save, SETTLE);
}

function onTick() {
  const wait = player.isPlaying ? WHILE_PLAYING + WAIT_PER_SONG * queue.ids.length : SETTLE;
  timer ??= setTimeout(save, wait);
}

async function lookForOffer() {
  const theirs = await api.get("/queue");
  const { song_ids: ids, current: index, position: start } = theirs;
  const isNews = ids.length && theirs.player !== name && theirs.changed_at !== recall("offered");
  const song = isNews && (await songById(ids[index]));
  offer.hidden = !song || player.isPlaying;
  if (offer.hidden) return;
  const dismiss = () => {
    remember("offered", theirs.changed_at);
    offer.hidden = true;
  };
  const accept = () => {
    dismiss();
    change({ ids, index, ranks: null });
    return turnTo(index, { start });
  };
  const from = theirs.player.startsWith(BROWSER) ? t("another browser") : theirs.player;
  const about = facts(
    t("Queue from {player}", { player: from || t("another player") }),
    songCount(ids.length),
  );
  fill(
    offer,
    h(
      "span.words",
      h(
        "span.title.clip",
        start ? t("{title} at {time}", { title: song.title, time: clock(start) }) : song.title,
      ),
      h("span.note.clip", about),
    ),
    button(t("Continue"), accept),
    iconButton("close", t("Dismiss"), dismiss),
  );
}

/** Keep the queue on the server, and offer the one that another player left there. */
export function startHandover() {
  remember("player", name);
  saved = here();
  queue.changed.listen(saveSoon);
  player.ticked.listen(onTick);
  player.changed.listen(() => {
    if (player.isPlaying) offer.hidden = true;
    saveSoon();
  });
  const look = () => player.isPlaying || quietly(saving.then(lookForOffer));
  addEventListener("pagehide", save);
  addEventListener("focus", look);
  document.addEventListener("visibilitychange", () => (document.hidden ? save() : look()));
  look();
}
