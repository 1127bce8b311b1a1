import { channel } from "../core/events.js";
import { t } from "../core/language.js";
import { recall, remember } from "../core/storage.js";
import { moved } from "../lists/reorder.js";
import { toast } from "../ui/toast.js";

// Only ids are kept, so that 100,000 fit in the browser's storage.
const saved = recall("queue", { ids: [] });
const cursor = recall("cursor", { index: 0, repeat: "off" });

/**
 * While it is shuffled, `ranks` has each entry's place in the order to go back to.
 * `ranOut` tells that no song is left.
 */
export const queue = {
  ids: saved.ids,
  ranks: saved.ranks ?? null,
  repeat: cursor.repeat,
  index: cursor.index < saved.ids.length ? cursor.index : 0,
  changed: channel(),
  ranOut: channel(),
};
let savedIds = queue.ids;

export function change(values, focusOn) {
  Object.assign(queue, values);
  const { ids, ranks, index, repeat } = queue;
  // Another tab may have stored its own queue, which this cursor would not fit.
  if (ids !== savedIds && !remember("queue", { ids, ranks })) {
    toast(t("The browser has no room to keep this queue after a reload."));
  }
  savedIds = ids;
  remember("cursor", { index, repeat });
  queue.changed.tell(focusOn);
}

addEventListener("storage", ({ key }) => {
  if (key?.endsWith(":queue")) savedIds = null;
});

/** The index that is `step` away, or null past an end. */
export function neighbour(step) {
  const [index, total] = [queue.index + step, queue.ids.length];
  if (index >= 0 && index < total) return index;
  return queue.repeat === "off" || !total ? null : (index + total) % total;
}

/** A shuffled queue that starts with the song at `first`. */
export function shuffled(ids, first) {
  const ranks = ids.length ? moved([...ids.keys()], first, 0) : [];
  for (let last = ranks.length - 1; last > 1; last--) {
    const other = 1 + Math.floor(Math.random() * last);
    [ranks[last], ranks[other]] = [ranks[other], ranks[last]];
  }
  return { ids: ranks.map((rank) => ids[rank]), ranks, index: 0 };
}

export function toggleShuffle() {
  const { ids, ranks } = queue;
  if (!ranks) return change(shuffled(ids, queue.index));
  const places = [...ids.keys()].sort((a, b) => ranks[a] - ranks[b]);
  const index = Math.max(0, places.indexOf(queue.index));
  change({ ids: places.map((place) => ids[place]), index, ranks: null });
}

/** Add songs after the one that plays or at the end, in the order to go back to as well. */
export function insert(added, isNext) {
  const { ids, ranks, index } = queue;
  const at = isNext ? index + 1 : ids.length;
  const into = (list, more) => list.slice(0, at).concat(more, list.slice(at));
  if (!ranks) return change({ ids: into(ids, added) });
  const after = (isNext ? ranks[index] : null) ?? ranks.reduce((a, b) => Math.max(a, b), -1);
  const apart = ranks.map((rank) => (rank > after ? rank + added.length : rank));
  const between = added.map((_, step) => after + 1 + step);
  change({ ids: into(ids, added), ranks: into(apart, between) });
}

/** Take out the entries for which `isLeaving(id, place)` holds. */
export function remove(isLeaving) {
  const stays = queue.ids.map((id, place) => !isLeaving(id, place));
  const kept = (list) => list?.filter((_, place) => stays[place]) ?? null;
  const ids = kept(queue.ids);
  const before = stays.slice(0, queue.index).filter(Boolean).length;
  change({ ids, ranks: kept(queue.ranks), index: Math.max(0, Math.min(before, ids.length - 1)) });
}

/** Follow a song that was merged into another. */
export function replaceId(old, kept) {
  change({ ids: queue.ids.map((id) => (id === old ? kept : id)) });
}

export function cycleRepeat() {
  change({ repeat: { off: "all", all: "one", one: "off" }[queue.repeat] });
}

export function move(from, to) {
  let { index } = queue;
  if (from === index) index = to;
  else if (from < index && to >= index) index--;
  else if (from > index && to <= index) index++;
  const ranks = queue.ranks && moved(queue.ranks, from, to);
  change({ ids: moved(queue.ids, from, to), ranks, index }, to);
}
