import { api } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { channel } from "../core/events.js";
import { clock } from "../core/format.js";
import { t } from "../core/language.js";
import { navigated } from "../core/router.js";
import { iconButton } from "../ui/controls.js";
import { icon } from "../ui/icons.js";

const RATINGS = [1, 2, 3, 4, 5];

/** Tells `(kind, values)` after a change. `kind` is "song", "album" or "artist". */
export const marked = channel();

// What has changed since the view was fetched. The next view hears it from the server.
const changes = new Map();
navigated.listen(() => changes.clear());

/** Bring an item's `starred_at`, `rating` and `position` up to date, and return it. */
export const withMarks = (kind, item) => Object.assign(item, changes.get(`${kind} ${item.id}`));

/** Show everywhere that the server now has these values. */
export function showMarks(kind, ids, values) {
  for (const id of ids)
    changes.set(`${kind} ${id}`, { ...changes.get(`${kind} ${id}`), ...values });
  for (const each of document.querySelectorAll("[data-marks]")) {
    each.dispatchEvent(new Event("marked"));
  }
  marked.tell(kind, values);
}

function following(kind, item, element, show) {
  const update = () => show(withMarks(kind, item));
  element.dataset.marks = kind;
  element.addEventListener("marked", update);
  update();
  return element;
}

export async function toggleFavourite(kind, item) {
  const starred = !withMarks(kind, item).starred_at;
  await api.put(`/marks/${kind}/${item.id}`, { starred });
  showMarks(kind, [item.id], { starred_at: starred ? new Date().toISOString() : null });
}

export function favouriteButton(kind, item) {
  const label = t("Favorite {name}", { name: item.title ?? item.name });
  const heart = iconButton("heart", label, () => toggleFavourite(kind, item));
  heart.classList.add("heart");
  return following(kind, item, heart, ({ starred_at }) => {
    heart.ariaPressed = Boolean(starred_at);
  });
}

/** Five stars. Choosing the rating that it has takes the rating away. */
export const ratingButtons = (kind, item) =>
  fiveStars(kind, item, t("Rating"), (rating) => t("Rate {rating} of 5", { rating }));

/** The same for a row. Tab passes them by, since the row's menu has them too. */
export function rowRating(song) {
  const group = fiveStars("song", song, t("Stars of {title}", { title: song.title }), (count) =>
    t("{count} star|{count} stars", { count }),
  );
  for (const star of group.children) star.tabIndex = -1;
  return group;
}

function fiveStars(kind, item, name, labelOf) {
  async function rate(chosen) {
    const rating = chosen === withMarks(kind, item).rating ? 0 : chosen;
    await api.put(`/marks/${kind}/${item.id}`, { rating });
    showMarks(kind, [item.id], { rating });
  }
  const stars = RATINGS.map((each) => iconButton("star", labelOf(each), () => rate(each)));
  const group = h(".rating", { role: "group", "aria-label": name }, stars);
  return following(kind, item, group, ({ rating }) => {
    for (const [index, star] of stars.entries()) {
      star.ariaPressed = index + 1 === rating;
      star.title = index + 1 === rating ? t("Clear the rating") : star.ariaLabel;
    }
  });
}

/** The heart and the stars, for the top of a view. */
export const markButtons = (kind, item) =>
  h(".marks", favouriteButton(kind, item), ratingButtons(kind, item));

/** A song's rating and bookmark, in small. */
export function markBadges(song) {
  const element = h("span.badges");
  return following("song", song, element, ({ rating, position }) => {
    fill(
      element,
      rating > 0 &&
        h("span.stars", { title: t("Rated {rating} of 5", { rating }) }, icon("star"), rating),
      position >= 0 && h("span", { title: t("Bookmark") }, icon("bookmark"), clock(position)),
    );
  });
}
