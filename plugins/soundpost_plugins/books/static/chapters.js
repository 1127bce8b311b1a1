import { api, fill, h, player, position, t } from "soundpost";
import { playBook } from "./playing.js";

/** A choice among the chapters of the book that plays, which follows the listener. */
export function chapterChoice({ signal }) {
  const onchange = () => playBook(bookId, chapters[choice.selectedIndex]);
  const choice = h("select", { "aria-label": t("Chapter"), hidden: true, onchange });
  let bookId = null;
  let chapters = [];
  let shown;

  async function load() {
    const id = player.song?.kind === "audiobook" ? player.song.album_id : null;
    if (id === bookId) return;
    [bookId, chapters, shown] = [id, [], undefined];
    choice.hidden = true;
    const book = id && (await api.get(`/books/${id}`, {}, signal).catch(() => null));
    if (!book || id !== bookId) return;
    ({ chapters } = book);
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
