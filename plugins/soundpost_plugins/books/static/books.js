import {
  api,
  button,
  clock,
  cover,
  emptyState,
  facts,
  fill,
  grid,
  h,
  heading,
  hero,
  iconButton,
  length,
  pagedRoute,
  pause,
  player,
  position,
  rows,
  section,
  t,
  whole,
} from "soundpost";
import { afterSaving, playBook } from "./playing.js";

function standing({ finished, heard, duration }) {
  if (finished) return t("Finished");
  return heard
    ? t("{length} left", { length: length(Math.max(duration - heard, 1)) })
    : length(duration);
}

const meter = ({ heard, duration }) =>
  h("progress.heard", { max: duration || 1, value: heard, "aria-label": t("Heard") });

export function bookTile(book) {
  const link = h(
    "a",
    { href: `#/books/${book.id}` },
    cover(book.cover_url, 400, "book", book.name),
    h("span.title.clip", { title: book.name }, book.name),
    h("span.note.clip", facts(standing(book), book.author)),
  );
  const play = iconButton("play", t("Play {name}", { name: book.name }), () => playBook(book.id));
  return h(".tile", link, book.heard > 0 && meter(book), play);
}

export async function booksView({ query, signal }) {
  const books = await afterSaving(() =>
    pagedRoute("/books", "books", { keyword: query.q }, signal),
  );
  if (!books.total && !query.q) {
    const advice = t("An .m4b file is a book, and so is each album in a folder marked as books.");
    const link = h("a.button", { href: "#/folders" }, t("See the folders"));
    return emptyState("book", t("No books yet"), advice, link);
  }
  const note = facts(
    t("{count} book|{count} books", { count: books.total }),
    query.q && `“${query.q}”`,
  );
  return [heading(t("Books"), note), grid(books, bookTile, t("Books"), signal)];
}

export async function bookView({ params, signal }) {
  const path = `/books/${encodeURIComponent(params.id)}`;
  const book = await afterSaving(() => api.get(path, {}, signal));
  const isOn = () => player.isPlaying && player.song?.album_id === book.id;
  const [state, bar] = [h("span"), meter(book)];
  const control = button("", () => (isOn() ? pause() : playBook(book.id)), { kind: "primary" });
  const currentIndex = () =>
    book.heard && !book.finished ? book.chapters.findLastIndex((c) => c.start <= book.heard) : -1;

  function chapterRow(chapter, index) {
    const onclick = () => playBook(book.id, chapter);
    const play = h(
      "button.song",
      { type: "button", onclick, "aria-label": t("Play {title}", { title: chapter.title }) },
      h("span.number", index + 1),
      h("span.words", h("span.title.clip", chapter.title)),
    );
    const ariaCurrent = index === currentIndex() || null;
    const time = h("span.time", clock(chapter.duration));
    return h(".row.in-album.chapter", { "data-index": index, ariaCurrent }, play, time);
  }

  const list = rows(whole(book.chapters), chapterRow, t("Chapters"), signal);
  function show() {
    const first = isOn() && book.chapters.find((each) => each.song_id === player.song.id);
    if (first) {
      book.heard = first.start - first.position + position();
      book.finished = book.heard >= book.duration - 1;
    }
    const label = book.finished ? t("Listen again") : book.heard ? t("Continue") : t("Play");
    const wanted = isOn() ? t("Pause the book") : label;
    if (control.textContent !== wanted) fill(control, wanted);
    state.textContent = facts(
      book.year,
      t("{count} chapter|{count} chapters", { count: book.chapters.length }),
      standing(book),
    );
    bar.value = book.heard;
    const current = currentIndex();
    for (const row of list.querySelectorAll(".row")) {
      row.ariaCurrent = Number(row.dataset.index) === current || null;
    }
  }
  player.ticked.listen(show, signal);
  show();
  const picture = cover(book.cover_url, 400, "book", book.name);
  return [
    hero(picture, book.name, [book.author, state, bar], control),
    section(t("Chapters"), list),
  ];
}
