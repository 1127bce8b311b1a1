import { date, emptyState, facts, heading, pagedRoute, playList, songList, t } from "soundpost";
import { choosePeriod } from "./period.js";

const MOST_QUEUED = 100;

export async function historyView({ query, signal }) {
  const { days, isAll, control, bar } = choosePeriod("/history", query, "all");
  const plays = await pagedRoute("/plays", "plays", days, signal);
  const top = [
    heading(t("Recently played"), t("{count} play|{count} plays", { count: plays.total }), control),
    bar,
  ];
  if (!plays.total) {
    const advice = t("A song is listed once you have listened to it, here or in an app.");
    const title = isAll ? t("Nothing has been played yet") : t("Nothing was played in this period");
    return [top, emptyState("history", title, advice)];
  }
  const source = { ...plays, at: (index) => plays.at(index)?.song };
  const play = (first) => {
    const places = Array.from({ length: MOST_QUEUED }, (_, step) => first + step);
    const songs = places.filter(plays.has).map(source.at).filter(Boolean);
    return playList(songs.map((song) => song.id));
  };
  const byline = (song, index) => facts(date(plays.at(index).played_at), song.artist);
  return [top, songList({ source, signal, play, byline }).element];
}
