import { go, nowPlaying, t } from "soundpost";
import { lyricsPanel } from "./editor.js";
import { lyricsPane } from "./pane.js";

export default function (page) {
  page.route("/playing/lyrics", ({ signal }) => nowPlaying(lyricsPane(signal), signal));
  page.navigation(t("Lyrics"), "/playing/lyrics", { group: "player", symbol: "lyrics", order: 20 });
  page.shortcut("l", t("Lyrics"), () => go("#/playing/lyrics"));
  const editor = ({ song, signal }) => song.type !== "radio" && lyricsPanel(song, signal);
  page.section("song-editor", editor, { order: 20 });
}
