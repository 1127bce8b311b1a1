import { api, emptyState, errorState, fill, h, may, player, position, seek, t } from "soundpost";

const READING_PAUSE = 4000;
const EARLY = 0.15;
const ADVICE = t("Add them under “Edit” in the song's menu.");

/** The playing song's lyrics, which follow it from line to line and from song to song. */
export function lyricsPane(signal) {
  const element = h(".lyrics");
  let shownId;
  let lines = [];
  let current = [];
  let scrolledAt = 0;

  async function show() {
    const { song } = player;
    if (song?.id === shownId) return;
    [shownId, lines] = [song?.id, []];
    fill(element);
    try {
      const lyrics = song?.lyric_url
        ? await api.get(`/songs/${song.id}/lyric/lines`, {}, signal)
        : {};
      if (song?.id === shownId) draw(lyrics);
    } catch (error) {
      if (song.id !== shownId) return;
      if (error.status === 404) draw({});
      else fill(element, errorState(error));
    }
  }

  function draw({ lines: found = [], translation = [], synced, offset }) {
    const seconds = (start) => (start - offset) / 1000;
    const translated = new Map(translation.map(({ start, text }) => [start, text]));
    lines = (synced ? found : []).map(({ start, text, words: timed = [] }, index) => {
      const at = seconds(start);
      const words = timed.map((word) => ({ at: seconds(word.start), span: h("span", word.text) }));
      const shown = words.length ? words.map((word) => word.span) : text || "♪";
      const isLast = found[index + 1]?.start !== start;
      const small = isLast && translated.has(start) && h("small", translated.get(start));
      return { at, words, button: h("button", { onclick: () => seek(at) }, shown, small) };
    });
    const lyric = found.map((line) => line.text).join("\n");
    if (lines.length)
      fill(
        element,
        lines.map((line) => line.button),
      );
    else if (lyric) fill(element, h("p.plain", lyric));
    else fill(element, emptyState("lyrics", t("No lyrics"), may("administrator") && ADVICE));
    follow();
  }

  function follow() {
    const now = position() + EARLY;
    const latest = lines.findLast(({ at }) => at <= now);
    // A line and its translation, or two voices, may share a time.
    const sung = lines.filter(({ at }) => at === latest?.at);
    for (const { at, span } of sung.flatMap(({ words }) => words)) {
      span.classList.toggle("ahead", at > now);
    }
    if (sung[0] === current[0]) return;
    for (const { button } of current) button.removeAttribute("aria-current");
    for (const { button } of sung) button.setAttribute("aria-current", "true");
    current = sung;
    if (Date.now() - scrolledAt > READING_PAUSE) {
      const isStill = matchMedia("(prefers-reduced-motion)").matches;
      sung[0]?.button.scrollIntoView({ block: "center", behavior: isStill ? "auto" : "smooth" });
    }
  }

  const onScroll = () => {
    scrolledAt = Date.now();
  };
  for (const name of ["wheel", "touchmove"])
    addEventListener(name, onScroll, { passive: true, signal });
  player.changed.listen(show, signal);
  player.ticked.listen(follow, signal);
  show();
  return element;
}
