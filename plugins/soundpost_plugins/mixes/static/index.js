import { api, playList, t, toast } from "soundpost";
import { artistMixView, genreMixView, mixesSection } from "./daily.js";
import { endlessSwitch, keepGoing } from "./endless.js";

export default function (page) {
  const options = { order: 15 };
  page.menu("song", (song) => isMusic(song) && item({ song_id: song.id }, [song.id]), options);
  page.menu("album", (album) => isMusic(album) && item({ album_id: album.id }), options);
  page.menu("artist", ({ id }) => item({ artist_id: id }), options);
  page.menu("genre", ({ name }) => item({ genre: name }), options);
  page.section("queue", endlessSwitch, { order: 5 });
  page.section("home", mixesSection, { order: 50 });
  page.route("/mixes/artist/:id", artistMixView);
  page.route("/mixes/genre/:genre", genreMixView);
  keepGoing(page.signal);
}

const isMusic = ({ kind = "music" }) => kind === "music";

function item(start, first = []) {
  const play = async () => {
    const { songs } = await api.get("/mix", start);
    if (!songs.length) return toast(t("There is nothing to mix with this."));
    return playList([...first, ...songs.map((song) => song.id)]);
  };
  return [[t("Start a mix"), play]];
}
