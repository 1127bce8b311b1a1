import { figures, h, length, panel, poll, redrawing, size, t } from "soundpost";

/** They follow a scan as it goes. */
export default function totalsPanel({ signal }) {
  const numbers = h("div");
  const show = redrawing(numbers, (stats) =>
    figures({
      [t("Songs")]: stats.total_songs,
      [t("Albums")]: stats.album_count,
      [t("Song artists")]: stats.artist_count,
      [t("Genres")]: stats.genre_count,
      [t("Length")]: length(stats.total_duration) || 0,
      [t("Size")]: size(stats.total_file_size),
    }),
  );
  poll("/songs/stats", { signal, show, fail: () => {} })(); // the scan's panel tells of an outage
  return panel({ title: t("Totals"), note: t("Audiobooks and episodes count too.") }, numbers);
}
