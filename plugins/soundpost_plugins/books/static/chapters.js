import { api, fill, h, player, position, seek, t } from "soundpost";
import { playBook } from "./playing.js";

function pathOf(song) {
  if (song?.kind === "episode") return `/songs/${song.id}/chapters`;
  return song?.kind === "audiobook" && song.album_id ? `/books/${song.album_id}` : null;
}

/** A choice among the chapters of the book or the episode that plays, which follows the listener. */
export function chapterChoice({ signal }) {
  function onchange() {
    const [{ song }, chapter] = [player, chapters[choice.selectedIndex]];
    return song.kind === "episode" ? seek(chapter.position) : playBook(song.album_id, chapter);
  }
  const choice = h("select", { "aria-label": t("Chapter"), hidden: true, onchange });
  let path = null;
  let chapters = [];
  let shown;

  async function load() {
    const wanted = pathOf(player.song);
    if (wanted === path) return;
    [path, chapters, shown] = [wanted, [], undefined];
    choice.hidden = true;
    const found = wanted && (await api.get(wanted, {}, signal).catch(() => null));
    if (!found || wanted !== path) return;
    ({ chapters } = found);
    const options = chapters.map(({ title }) => h("option", title));
    fill(choice, options).hidden = chapters.length < 2;
    follow();
  }

  function follow() {
    const hasBegun = (each) =>
      each.song_id === player.song?.id && each.position <= position() + 0.1;
    const index = chapters.findLastIndex(hasBegun);
    // Only on a change, which leaves an open list alone.
    if (index !== shown && index >= 0) choice.selectedIndex = index;
    shown = index;
  }

  player.changed.listen(load, signal);
  player.ticked.listen(follow, signal);
  load();
  return choice;
}
