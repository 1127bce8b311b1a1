import { api, h, link, section, t } from "soundpost";
import { booksView, bookTile, bookView } from "./books.js";
import { chapterChoice } from "./chapters.js";
import { bookFolderItems } from "./folders.js";
import { afterSaving, places } from "./playing.js";

export default function (page) {
  page.route("/books", booksView);
  page.route("/books/:id", bookView);
  page.navigation(t("Books"), "/books", { group: "library", symbol: "book", order: 60 });
  page.menu("folder", bookFolderItems, { access: "administrator" });
  page.section("search", foundBooks, { order: 10 });
  page.section("home", openBooks, { order: 20 });
  page.section("playing", chapterChoice);
  places.start(page.signal);
}

async function foundBooks({ keyword, signal }) {
  const { books, total, limit } = await api.get("/books", { keyword, limit: 6 }, signal);
  const all = h(
    "a.muted",
    { href: link("/books", { q: keyword }) },
    t("All {count}", { count: total }),
  );
  return total > 0 && section(t("Books"), h(".shelf", books.map(bookTile)), total > limit && all);
}

async function openBooks({ signal }) {
  const { books } = await afterSaving(() => api.get("/books", { limit: 6 }, signal));
  const open = books.filter(({ heard, finished }) => heard > 0 && !finished);
  return open.length > 0 && section(t("Continue a book"), h(".shelf", open.map(bookTile)));
}
