// The most played songs, albums and artists.
import {
  albumCount,
  api,
  emptyState,
  facts,
  figures,
  grid,
  h,
  heading,
  idsOf,
  length,
  link,
  linkRow,
  pagedRoute,
  playButtons,
  rows,
  section,
  songCount,
  songList,
  t,
  tile,
  whole,
} from "soundpost";
import { chart } from "./chart.js";
import { choosePeriod } from "./period.js";

const SHOWN = { song: 10, album: 6, artist: 5 };
const TITLES = { song: t("Top songs"), album: t("Top albums"), artist: t("Top artists") };
const AMOUNTS = {
  song: songCount,
  album: albumCount,
  artist: (count) => t("{count} artist|{count} artists", { count }),
};
const MOST_QUEUED = 500;

const playsOf = (placing) => t("{count} play|{count} plays", { count: placing.plays });

const albumTile = ({ album, ...placing }) =>
  tile({
    href: `#/albums/${album.id}`,
    name: album.name,
    note: facts(playsOf(placing), album.artist),
    picture: album.cover_url,
    symbol: "album",
    ids: () => idsOf({ album_id: album.id, sort: "track", order: "asc" }),
  });

const artistRow = ({ artist, ...placing }) =>
  linkRow(`#/artists/${artist.id}`, "artist", artist.name, playsOf(placing), artist.cover_url);

const songIds = (days) => async () => {
  const { items } = await api.get("/plays/top/song", { ...days, limit: MOST_QUEUED });
  return items.map((placing) => placing.song.id);
};

function list(kind, source, days, signal) {
  if (kind === "album") return grid(source, albumTile, TITLES.album, signal);
  if (kind === "artist") return rows(source, artistRow, TITLES.artist, signal);
  return songList({
    source: { ...source, at: (index) => source.at(index)?.song },
    ids: songIds(days),
    byline: (song, index) => facts(playsOf(source.at(index)), song.artist),
    label: TITLES.song,
    signal,
  }).element;
}

const nothing = () =>
  emptyState("history", t("No music was played in this period"), t("Choose a longer one."));

export async function topView({ query, signal }) {
  const { days, control, bar } = choosePeriod("/history/top", query, "month");
  const top = async ([kind, limit]) => {
    const { items, total } = await api.get(`/plays/top/${kind}`, { ...days, limit }, signal);
    const href = link(`/history/top/${kind}`, query);
    const all =
      total > limit && h("a.aside", { href }, t("All {amount}", { amount: AMOUNTS[kind](total) }));
    const content =
      kind === "album" ? h(".shelf", items.map(albumTile)) : list(kind, whole(items), days, signal);
    return total > 0 && section(TITLES[kind], content, all);
  };
  const [summary, ...tops] = await Promise.all([
    api.get("/plays/summary", days, signal),
    ...Object.entries(SHOWN).map(top),
  ]);
  const { plays, duration, songs, albums, artists } = summary;
  const totals = {
    [t("Plays")]: plays,
    [t("Time")]: length(duration) || t("{minutes} min", { minutes: 0 }),
  };
  return [
    heading(t("Most played"), "", control),
    bar,
    plays
      ? [
          figures({
            ...totals,
            [t("Songs")]: songs,
            [t("Albums")]: albums,
            [t("Artists")]: artists,
          }),
          chart(summary),
          tops,
        ]
      : nothing(),
  ];
}

export async function wholeTopView({ params: { kind }, query, signal }) {
  const path = `/top/${encodeURIComponent(kind)}`;
  const { days, control, bar } = choosePeriod(`/history${path}`, query, "month");
  const source = await pagedRoute(`/plays${path}`, "items", days, signal);
  const play = kind === "song" && source.total > 0 && playButtons(songIds(days));
  return [
    heading(TITLES[kind], AMOUNTS[kind](source.total), play, control),
    bar,
    source.total ? list(kind, source, days, signal) : nothing(),
  ];
}
