import {
  api,
  button,
  confirmDialog,
  h,
  refresh,
  section,
  sleep,
  songList,
  t,
  tile,
  whole,
} from "soundpost";

const ASK_AGAIN_AFTER = 1500;
const MOST_ASKS = 20;
const TOP_SONGS = 5;
const SIMILAR_ARTISTS = 6;
const LONG_BIOGRAPHY = 400;
/** For each kind, the menu's item and its question. */
const WRONG = {
  biography: [t("Hide the wrong biography"), t("Hide the biography for everyone?")],
  picture: [t("Hide the wrong picture"), t("Hide the picture for everyone?")],
  top_songs: [t("Hide the wrong top songs"), t("Hide the top songs for everyone?")],
  similar_artists: [
    t("Hide the wrong similar artists"),
    t("Hide the similar artists for everyone?"),
  ],
};
const visits = new WeakMap();

export default function (page) {
  const part = (name, draw) => async (subject) => {
    const found = (await infoOf(subject))[name];
    return found && draw(found, subject.signal);
  };
  page.section("artist-intro", part("biography", biography), { order: 10 });
  page.section("artist-intro", part("top", topSongs), { order: 20 });
  page.section("artist", part("similar", similarArtists), { order: 10 });
  page.section("artist-intro", part("picture", pictureCredit), { order: 5 });
  page.menu("artist", hidingItems, { access: "administrator", order: 220 });
}

/** One visit's parts share a request. The page is drawn again when the finders have more. */
function infoOf({ artist, signal }) {
  const ask = () => api.get(`/artists/${artist.id}/info`, {}, signal);
  const drawn = (info) => JSON.stringify({ ...info, pending: false });
  const follow = async (first) => {
    for (let info = first, asks = 0; info.pending && asks < MOST_ASKS; asks++) {
      await sleep(ASK_AGAIN_AFTER);
      info = await ask();
      if (drawn(info) !== drawn(first)) return refresh();
    }
  };
  if (!visits.has(artist)) {
    const first = ask();
    visits.set(artist, first);
    first.then(follow).catch(() => null); // what is already shown stays
  }
  return visits.get(artist);
}

/** The services that supply these ask to be credited. */
function credit(label, { source, url }) {
  const link = { href: url, target: "_blank", rel: "noreferrer" };
  const name = /^https?:\/\//.test(url) ? h("a", link, source) : source;
  return source && h("small.muted.artists-credit", t("{label}: {name}", { label, name }));
}

function biography(found) {
  const text = h("p.description.muted.artists-biography", found.text);
  const isLong = found.text.length > LONG_BIOGRAPHY;
  const more = button(t("Read more"), () => {
    text.classList.remove("artists-short");
    more.remove();
  });
  text.classList.toggle("artists-short", isLong);
  return h(".section", text, h(".actions", isLong && more, credit(t("Source"), found)));
}

function topSongs(top, signal) {
  if (!top.songs.length) return null;
  const ids = () => top.songs.map((song) => song.id);
  const source = whole(top.songs.slice(0, TOP_SONGS));
  const list = songList({ source, ids, signal, label: t("Top songs") });
  return section(t("Top songs"), list.element, credit(t("Source"), top));
}

function similarArtists(similar) {
  const tiles = similar.artists
    .slice(0, SIMILAR_ARTISTS)
    .map(({ id, name, cover_url }) =>
      tile({ href: `#/artists/${id}`, name, picture: cover_url, symbol: "artist" }),
    );
  if (!tiles.length) return null;
  return section(t("Similar artists"), h(".shelf", tiles), credit(t("Source"), similar));
}

const pictureCredit = (picture) => h("p.section", credit(t("Picture"), picture));

async function hidingItems(artist) {
  const { biography, picture, top, similar } = (await visits.get(artist)) ?? {};
  const found = { biography, picture, top_songs: top?.source, similar_artists: similar?.source };
  const hide = async (kind) => {
    const undo = t("“Look up again” in the same menu brings it back.");
    if (!(await confirmDialog(WRONG[kind][1], undo, t("Hide")))) return;
    await api.post("/metadata/reject", undefined, { kind, id: artist.id });
    refresh();
  };
  const kinds = Object.keys(WRONG).filter((kind) => found[kind]);
  return kinds.map((kind) => [WRONG[kind][0], () => hide(kind)]);
}
