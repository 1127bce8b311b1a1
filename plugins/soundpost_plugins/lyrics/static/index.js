import { go, lazy, nowPlaying, t } from "soundpost";

const lyricsPanel = lazy(() => import("./editor.js"), "lyricsPanel");
const lyricsPane = lazy(() => import("./pane.js"), "lyricsPane");

export default function (page) {
  page.route("/playing/lyrics", async ({ signal }) => nowPlaying(await lyricsPane(signal), signal));
  page.navigation(t("Lyrics"), "/playing/lyrics", { group: "player", symbol: "lyrics", order: 20 });
  page.shortcut("l", t("Lyrics"), () => go("#/playing/lyrics"));
  const editor = ({ song, signal }) => song.type !== "radio" && lyricsPanel(song, signal);
  page.section("song-editor", editor, { order: 20 });
}
