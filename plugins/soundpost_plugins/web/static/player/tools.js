// The controls that the bar has no room for: speed, the sleep timer, casting and the settings.

import { fill, h } from "../core/dom.js";
import { clock } from "../core/format.js";
import { t } from "../core/language.js";
import { field, iconButton, select } from "../ui/controls.js";
import { openDialog } from "../ui/dialog.js";
import { icon } from "../ui/icons.js";
import { openMenu } from "../ui/menu.js";
import { castButton } from "./casting.js";
import { skipBack, skipForward } from "./commands.js";
import { isSpoken } from "./decks.js";
import { player } from "./engine.js";
import { knowsConnection } from "./formats.js";
import { prefer, preferences } from "./preferences.js";
import { sleepAt, sleepTimer } from "./sleep-timer.js";

export const ICONS = {
  back: "M5 4v4.5h4.5M5.3 8.5A7.5 7.5 0 1 1 4.5 12",
  cast: "M3.5 8V5.5h17v13H14M3.5 11.5a7 7 0 0 1 7 7M3.5 15a3.5 3.5 0 0 1 3.5 3.5M3.5 18.5h.1",
  forward: "M19 4v4.5h-4.5M18.7 8.5A7.5 7.5 0 1 0 19.5 12",
  moon: "M19.5 14.5A8 8 0 1 1 9.5 4.5a6.5 6.5 0 0 0 10 10z",
};
const SPEEDS = [0.75, 1, 1.1, 1.25, 1.5, 1.75, 2, 2.5, 3];
const SLEEPS = {
  15: t("In 15 minutes"),
  30: t("In 30 minutes"),
  45: t("In 45 minutes"),
  60: t("In an hour"),
  120: t("In two hours"),
};
const QUALITIES = {
  0: t("Original"),
  64: t("Low, 64 kbit/s"),
  128: t("Medium, 128 kbit/s"),
  192: t("High, 192 kbit/s"),
};
const GAINS = { off: t("Off"), track: t("By track"), album: t("By album") };

export function playerTools(signal) {
  const spoken = h(
    ".spoken",
    iconButton("back", t("Back 15 seconds"), skipBack),
    iconButton("forward", t("Forward 30 seconds"), skipForward),
    speedChoice(),
  );
  const show = () => {
    spoken.hidden = !isSpoken(player.song);
  };
  player.changed.listen(show, signal);
  show();
  const settings = iconButton("manage", t("Playback settings"), showPlaybackSettings);
  return h(".player-tools", spoken, sleepButton(signal), castButton(signal), settings);
}

function speedChoice() {
  const options = SPEEDS.map((speed) => h("option", { value: speed }, `${speed}×`));
  const onchange = ({ target }) => prefer({ speed: Number(target.value) });
  return h("select", { "aria-label": t("Speed"), value: preferences.speed, onchange }, options);
}

function sleepButton(signal) {
  const after = ([minutes, name]) => [name, () => sleepAt(Date.now() + minutes * 60_000)];
  const onclick = () =>
    openMenu(element, [
      ...Object.entries(SLEEPS).map(after),
      player.song?.type !== "radio" && [t("At the end of this track"), () => sleepAt("song")],
      sleepTimer.until && [t("Turn the timer off"), () => sleepAt(null)],
    ]);
  const left = h("span");
  const properties = {
    type: "button",
    title: t("Sleep timer"),
    "aria-label": t("Sleep timer"),
    onclick,
  };
  const element = h("button.icon-button.sleep", properties, icon("moon"), left);
  const show = () => {
    const { until } = sleepTimer;
    element.ariaPressed = Boolean(until);
    fill(left, until === "song" ? t("End of track") : until && clock((until - Date.now()) / 1000));
    element.ariaDescription = left.textContent;
  };
  sleepTimer.changed.listen(show, signal);
  show();
  return element;
}

export function showPlaybackSettings() {
  const choice = (name, label, choices, read, help) => {
    const onchoose = (value) => prefer({ [name]: read(value) });
    return field(label, select(label, choices, preferences[name], onchoose), help);
  };
  const mobile = { ...QUALITIES, 0: t("The same as above") };
  return openDialog(t("Playback settings"), () =>
    h(
      ".form",
      choice(
        "quality",
        t("Quality"),
        QUALITIES,
        Number,
        t("A lower quality uses less data. It applies from the next song."),
      ),
      knowsConnection && choice("mobileQuality", t("On mobile data"), mobile, Number),
      choice(
        "replayGain",
        t("ReplayGain"),
        GAINS,
        String,
        t(
          "Evens out the loudness of songs that have ReplayGain tags. By album keeps an album's quiet songs quiet.",
        ),
      ),
      h("p.muted", t("These settings are for this browser only.")),
    ),
  );
}
