import { t } from "../core/language.js";
import { go } from "../core/router.js";
import { showSongInfo } from "../library/song-info.js";
import { enqueue } from "../player/commands.js";
import { ICONS, showPlaybackSettings } from "../player/tools.js";
import { queueView } from "../player/views.js";
import { installItem } from "./install.js";

/** What the player itself adds, in the way that any plugin does. */
export function ownParts(page) {
  for (const [name, path] of Object.entries(ICONS)) page.icon(name, path);
  page.menu("account", () => [[t("Playback settings"), showPlaybackSettings], installItem()]);
  page.route("/playing", queueView);
  page.navigation(t("Queue"), "/playing", { group: "player", symbol: "queue", order: 10 });
  page.shortcut("q", t("Queue"), () => go("#/playing"));
  page.menu("songs", queueing, { order: 10 });
  page.menu("song", ({ id }) => [[t("Details and source"), () => showSongInfo(id)]], {
    order: 210,
  });
}

const queueing = ({ ids }) => [
  [t("Play next"), async () => enqueue(await ids(), { isNext: true })],
  [t("Add to the queue"), async () => enqueue(await ids())],
];
