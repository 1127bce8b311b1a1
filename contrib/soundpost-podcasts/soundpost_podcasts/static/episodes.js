import {
  actionButton,
  api,
  duration,
  enqueue,
  facts,
  fill,
  fold,
  h,
  iconButton,
  length,
  locale,
  menuButton,
  named,
  pause,
  play,
  player,
  position,
  refresh,
  resumeSong,
  showMarks,
  t,
  toast,
  toggleFavourite,
} from "soundpost";
import { place, save } from "./places.js";

const PAGE = 25;
const day = (text) => text && new Date(text).toLocaleDateString(locale, { dateStyle: "medium" });

const isPlayed = (song) => song.play_count > 0 && !song.position;

function standing({ duration: end, position: at, play_count }) {
  if (at && end) return t("{length} left", { length: length(Math.max(end - at, 1)) });
  return facts(end > 0 && length(end), play_count > 0 && t("Played"));
}

async function change(song, values) {
  await save();
  await api.put(`/podcasts/episodes/${song.id}`, values);
  if ("played" in values) showMarks("song", [song.id], { position: undefined });
  refresh();
}

async function remove(song) {
  await change(song, { removed: true });
  toast(t("{title} is removed", { title: song.title }), {
    action: [t("Undo"), () => change(song, { removed: false })],
  });
}

const menuOf = (song) => [
  [t("Play next"), () => enqueue([song.id], { isNext: true })],
  [t("Add to queue"), () => enqueue([song.id])],
  "-",
  [
    song.starred_at ? t("Remove from favorites") : t("Add to favorites"),
    () => toggleFavourite("song", song).then(refresh),
  ],
  [
    isPlayed(song) ? t("Mark as unplayed") : t("Mark as played"),
    () => change(song, { played: !isPlayed(song) }),
  ],
  [t("Remove"), () => remove(song)],
];

function episodeRow({ song, podcast_id, description, published_at }, showsPodcast, signal) {
  const isCurrent = () => player.song?.id === song.id;
  function toggle() {
    if (isCurrent()) return player.isPlaying ? pause() : play();
    return resumeSong(song.id);
  }
  const [control, state] = [h("span"), h("span")];
  const podcast = showsPodcast && [h("a", { href: `#/podcasts/${podcast_id}` }, song.album), " · "];
  const row = h(
    "li.podcasts-episode",
    control,
    h(
      "div",
      h("strong", song.title),
      h("p.muted", podcast, state),
      description && fold(t("Notes"), h("p.podcasts-text", description)),
    ),
    named(
      t("More for {title}", { title: song.title }),
      menuButton(() => menuOf(song)),
    ),
  );
  let wasOn = null;
  function show() {
    const isOn = isCurrent() && player.isPlaying;
    if (isOn && !player.isWaiting && position() >= 1) {
      Object.assign(song, { position: place(), duration: duration() });
      if (!song.position) song.play_count ||= 1;
    }
    const text = facts(day(published_at), standing(song));
    if (state.textContent !== text) state.textContent = text;
    row.classList.toggle("podcasts-played", isPlayed(song));
    if (isOn === wasOn) return;
    const hadFocus = control.contains(document.activeElement);
    fill(
      control,
      iconButton(
        isOn ? "pause" : "play",
        isOn ? t("Pause {title}", { title: song.title }) : t("Play {title}", { title: song.title }),
        toggle,
      ),
    );
    if (hadFocus) control.firstChild.focus();
    wasOn = isOn;
  }
  player.ticked.listen(show, signal);
  player.changed.listen(show, signal);
  show();
  return row;
}

/** The episodes of one podcast or, without an id, of all. */
export async function episodeList(podcast_id, signal) {
  const list = h("ul.podcasts-episodes", { "aria-label": t("Episodes") });
  const more = actionButton(t("Show more"), load);
  async function load() {
    const query = { podcast_id, offset: list.children.length, limit: PAGE };
    const { episodes, total } = await api.get("/podcasts/episodes", query, signal);
    list.append(...episodes.map((each) => episodeRow(each, !podcast_id, signal)));
    if (list.children.length >= total) more.remove();
  }
  const element = h("div", list, more);
  await save();
  await load();
  return list.children.length ? element : h("p.muted", t("There are no episodes to show."));
}
