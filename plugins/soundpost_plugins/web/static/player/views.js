import { fill, h } from "../core/dom.js";
import { t } from "../core/language.js";
import { entriesOf } from "../core/parts.js";
import { currentPlace, refresh } from "../core/router.js";
import { ratingButtons } from "../library/marks.js";
import { songsByIds } from "../library/songs.js";
import { albumLink, songList } from "../lists/songs.js";
import { sections } from "../plugins/slots.js";
import { button, tabs } from "../ui/controls.js";
import { cover } from "../ui/cover.js";
import { emptyState } from "../ui/states.js";
import { clearQueue, removeFromQueue, turnTo } from "./commands.js";
import { player } from "./engine.js";
import { move, queue } from "./queue.js";
import { playerTools } from "./tools.js";

const ROWS_IN_VIEW = 5;

/** The song that plays, beside the tabs of the "player" group and some `content`. */
export function nowPlaying(content, signal) {
  const isEmpty = !queue.ids.length;
  queue.changed.listen(() => isEmpty !== !queue.ids.length && refresh(), signal);
  if (isEmpty) {
    const albums = h("a.button", { href: "#/albums" }, t("Go to the albums"));
    return emptyState("queue", t("Nothing is playing"), t("Choose an album or a song."), albums);
  }
  const [about, added] = [h(".about"), h(".added")];
  const sleeve = h(".sleeve", about, added, playerTools(signal));
  sections("playing", {}, signal).then((parts) => fill(added, parts));
  let shown;
  const show = () => {
    const { song } = player;
    if (!song || song === shown) return;
    shown = song;
    const picture = cover(
      song.cover_url,
      800,
      song.type === "radio" ? "radio" : "song",
      song.album,
    );
    fill(
      about,
      picture,
      h(
        "div",
        h("h1", song.title),
        h("p.muted", song.artist),
        h("p.muted", albumLink(song)),
        ratingButtons("song", song),
      ),
    );
  };
  player.changed.listen(show, signal);
  show();
  const tab = ({ name, path }) => [name, `#${path}`, path === currentPlace().path];
  const parts = tabs(t("Now playing"), entriesOf("player").map(tab));
  return h(".playing", sleeve, h("div", parts, content));
}

export async function queueView({ signal }) {
  const added = await sections("queue", {}, signal);
  const removal = (indexes) => [[t("Remove from the queue"), () => removeFromQueue(indexes)]];
  const list = songList({
    source: songsByIds(() => queue.ids),
    label: t("Queue"),
    signal,
    move,
    play: turnTo,
    isCurrent: (_id, index) => index === queue.index,
    extraItems: (index) => removal([index]),
    selectionItems: removal,
  });
  const summary = h("span.muted");
  const summarise = () =>
    fill(
      summary,
      t("{number} of {count} song|{number} of {count} songs", {
        number: queue.index + 1,
        count: queue.ids.length,
      }),
    );
  let drawn = queue.ids;
  queue.changed.listen((focusOn) => {
    if (queue.ids !== drawn) list.redraw(focusOn);
    drawn = queue.ids;
    summarise();
  }, signal);
  const reveal = () =>
    requestAnimationFrame(() => queue.index > ROWS_IN_VIEW && list.reveal(queue.index));
  list.scroller.addEventListener("shown", reveal, { signal });
  const buttons = h(".actions", added, button(t("Clear"), clearQueue));
  const tools = h(".queue-tools", summarise(), buttons);
  return nowPlaying([tools, list.element], signal);
}
