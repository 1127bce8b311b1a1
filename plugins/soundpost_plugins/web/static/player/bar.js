import { fill, h } from "../core/dom.js";
import { clock } from "../core/format.js";
import { t } from "../core/language.js";
import { entriesOf, partsChanged } from "../core/parts.js";
import { currentPlace, navigated } from "../core/router.js";
import { favouriteButton } from "../library/marks.js";
import { songMenu } from "../library/menus.js";
import { showSongInfo } from "../library/song-info.js";
import { iconButton, relabel } from "../ui/controls.js";
import { cover } from "../ui/cover.js";
import { openMenu } from "../ui/menu.js";
import { next, previous, togglePlay } from "./commands.js";
import { rack } from "./decks.js";
import { duration, player, position, seek } from "./engine.js";
import { preferences, preferred, setVolume, toggleMute } from "./preferences.js";
import { cycleRepeat, queue, toggleShuffle } from "./queue.js";

const REPEATS = { off: t("Repeat: off"), all: t("Repeat: all"), one: t("Repeat: one") };
const AWAITED = {
  server: t("The server cannot be reached. Playing goes on when it is back."),
  station: t("The station's stream has ended. Reconnecting…"),
};

export function playerBar() {
  const parts = [trouble(), nowPlaying(), transport(), timeline(), extras(), rack];
  const bar = h("section.player", { "aria-label": t("Player"), hidden: true }, parts);
  player.changed.listen(() => {
    bar.hidden = !player.song && !player.awaited;
  });
  navigated.listen(({ path }) => bar.classList.toggle("open", path.startsWith("/playing")));
  return bar;
}

function trouble() {
  const element = h("p.trouble", { "aria-live": "polite" });
  player.changed.listen(() => {
    const words = AWAITED[player.awaited] ?? "";
    if (element.textContent !== words) element.textContent = words;
  });
  return element;
}

function extras() {
  const [element, loudness] = [h(".extras"), volume()];
  const link = ({ name, path, symbol }) =>
    relabel(h("a.icon-button", { href: `#${path}` }), symbol, name);
  function markCurrent() {
    for (const each of element.querySelectorAll("a")) {
      each.ariaCurrent = each.hash === `#${currentPlace().path}` ? "page" : null;
    }
  }
  function draw() {
    fill(element, entriesOf("player").reverse().map(link), loudness);
    markCurrent();
  }
  partsChanged.listen((slot) => slot === "navigation" && draw());
  navigated.listen(markCurrent);
  draw();
  return element;
}

function nowPlaying() {
  const element = h(".now");
  let shown;
  player.changed.listen(() => {
    const { song } = player;
    if (!song || song === shown) return;
    shown = song;
    const words = h(
      "span.words",
      h("span.title.clip", song.title),
      h("span.byline", h("span.clip", song.artist)),
    );
    const picture = cover(song.cover_url, 96, song.type === "radio" ? "radio" : "song");
    const more = iconButton("more", t("More for this song"), () => openMenu(more, songMenu(song)));
    const healed =
      song.origin && iconButton("healed", t("Healed: see why"), () => showSongInfo(song.id));
    fill(
      element,
      h("a.song", { href: "#/playing" }, picture, words),
      healed,
      favouriteButton("song", song),
      more,
    );
  });
  return element;
}

function transport() {
  const shuffle = iconButton("shuffle", t("Shuffle"), toggleShuffle);
  const toggle = iconButton("play", t("Play"), togglePlay);
  const repeat = iconButton("repeat", t("Repeat"), cycleRepeat);
  toggle.classList.add("toggle");
  player.changed.listen(() => {
    relabel(toggle, ...(player.isPlaying ? ["pause", t("Pause")] : ["play", t("Play")]));
    toggle.classList.toggle("waiting", player.isWaiting);
  });
  const showModes = () => {
    shuffle.ariaPressed = Boolean(queue.ranks);
    repeat.ariaPressed = queue.repeat !== "off";
    relabel(repeat, queue.repeat === "one" ? "repeatOne" : "repeat", REPEATS[queue.repeat]);
  };
  queue.changed.listen(showModes);
  showModes();
  const [back, on] = [
    iconButton("previous", t("Previous"), previous),
    iconButton("next", t("Next"), next),
  ];
  return h(".transport", shuffle, back, toggle, on, repeat);
}

function showLevel(slider, value) {
  slider.value = value;
  slider.style.setProperty("--level", `${(100 * value) / (Number(slider.max) || 1)}%`);
}

function timeline() {
  const [elapsed, total] = [h("span.time.elapsed"), h("span.time")];
  const slider = h("input.slider", { type: "range", "aria-label": t("Position"), step: 1 });
  let isHeld = false;
  const show = (seconds) => {
    showLevel(slider, duration() && seconds);
    elapsed.textContent = clock(seconds);
    slider.ariaValueText = t("{time} of {length}", {
      time: clock(seconds),
      length: clock(duration()),
    });
  };
  slider.addEventListener("input", () => {
    isHeld = true;
    show(slider.valueAsNumber);
  });
  slider.addEventListener("change", () => {
    isHeld = false;
    seek(slider.valueAsNumber);
  });
  // A drag that ends where it began makes no change event.
  slider.addEventListener("pointerup", () =>
    setTimeout(() => {
      isHeld = false;
    }),
  );
  player.ticked.listen(() => {
    Object.assign(slider, { max: Math.floor(duration()), disabled: !duration() });
    total.textContent = player.song?.type === "radio" ? t("Live##on the air") : clock(duration());
    if (!isHeld) show(position());
  });
  return h(".timeline", elapsed, slider, total);
}

function volume() {
  const oninput = () => setVolume(slider.valueAsNumber);
  const slider = h("input.slider", {
    type: "range",
    "aria-label": t("Volume"),
    max: 1,
    step: 0.02,
    oninput,
  });
  const mute = iconButton("volume", t("Mute"), toggleMute);
  const show = () => {
    showLevel(slider, preferences.muted ? 0 : preferences.volume);
    relabel(mute, ...(preferences.muted ? ["muted", t("Unmute")] : ["volume", t("Mute")]));
  };
  preferred.listen(show);
  show();
  return h(".volume", mute, slider);
}
