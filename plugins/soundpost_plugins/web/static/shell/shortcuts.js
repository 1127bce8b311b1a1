import { h } from "../core/dom.js";
import { t } from "../core/language.js";
import { partsOf } from "../core/parts.js";

import { next, previous, togglePlay } from "../player/commands.js";
import { position, seek } from "../player/engine.js";
import { preferences, setVolume, toggleMute } from "../player/preferences.js";
import { cycleRepeat, toggleShuffle } from "../player/queue.js";
import { openDialog } from "../ui/dialog.js";

const SHORTCUTS = {
  " ": [t("Play or pause"), togglePlay, t("Space")],
  k: [t("Play or pause, also on a button"), togglePlay],
  ArrowRight: [t("Forward 10 s"), () => seek(position() + 10), "→"],
  ArrowLeft: [t("Back 10 s"), () => seek(position() - 10), "←"],
  n: [t("Next song"), next],
  p: [t("Previous song"), previous],
  "+": [t("Louder"), () => setVolume(preferences.volume + 0.1)],
  "-": [t("Quieter"), () => setVolume(preferences.volume - 0.1)],
  m: [t("Mute"), toggleMute],
  s: [t("Shuffle"), toggleShuffle],
  r: [t("Repeat"), cycleRepeat],
  "/": [t("Search"), () => document.querySelector(".search-box input").select()],
  "?": [t("This list"), showShortcuts],
};

/** The keys above cannot be taken. Of two plugins that want one key, the first in order has it. */
function shortcuts() {
  const all = new Map(Object.entries(SHORTCUTS));
  for (const { key, meaning, work } of partsOf("shortcut")) {
    if (!all.has(key)) all.set(key, [meaning, work]);
  }
  return all;
}

export function showShortcuts() {
  const entry = ([key, [meaning, , shown]]) => [h("dt", h("kbd", shown ?? key)), h("dd", meaning)];
  openDialog(t("Keyboard shortcuts"), () => h("dl.details", [...shortcuts()].map(entry)));
}

// A click leaves the focus on a control without the person meaning to go on from there.
let wasClicked = false;
function noteInput({ type, key }) {
  if (type === "pointerdown") wasClicked = true;
  else if (key === "Tab" || key === "Enter") wasClicked = false;
}
for (const name of ["pointerdown", "keydown"]) addEventListener(name, noteInput, true);

export function onShortcut(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
  if (target.closest("input:not([type=range], [type=checkbox]), textarea, select, dialog")) return;
  if (key.startsWith("Arrow") && target.matches("input")) return;
  // Space presses a control that the keyboard has reached, but does not restart the song.
  const isPressable = target.matches("button, summary, [type=checkbox]");
  const isCurrentSong = target.matches(".row[aria-current] .song");
  if (key === " " && isPressable && !wasClicked && !isCurrentSong) return;
  const [, action] = shortcuts().get(key) ?? [];
  if (!action) return;
  event.preventDefault();
  return action();
}
