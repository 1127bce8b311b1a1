import {
  api,
  button,
  confirmDialog,
  cover,
  downloadExport,
  edited,
  emptyState,
  facts,
  field,
  formDialog,
  fromServer,
  go,
  h,
  hero,
  length,
  marked,
  may,
  me,
  menuButton,
  menuItems,
  moved,
  notice,
  playButtons,
  player,
  playList,
  queue,
  refresh,
  sections,
  showMarks,
  songCount,
  songList,
  t,
  toast,
  toastError,
} from "soundpost";
import { chooseAudience } from "./audience.js";
import {
  idsInPlaylist,
  isFavourites,
  nameOf,
  newSeed,
  readEntries,
  starredNow,
} from "./entries.js";
import { audienceOf, playlistFields } from "./playlists.js";

const timesIn = (ids, id) => ids.filter((each) => each === id).length;

/** Which of its song's entries the one at `index` is. The first is 1. */
const occurrence = (ids, index) => timesIn(ids.slice(0, index + 1), ids[index]);

/** How the API names an entry, and the place after one. */
const entry = (ids, index) => ({ song_id: ids[index], occurrence: occurrence(ids, index) });
const after = (ids, index) =>
  index < 0 ? {} : { after_song_id: ids[index], after_occurrence: occurrence(ids, index) };

function entriesOf(ids) {
  const times = new Map();
  return ids.map((song_id) => {
    times.set(song_id, (times.get(song_id) ?? 0) + 1);
    return { song_id, occurrence: times.get(song_id) };
  });
}

/** A repeat is named by its number, which a change made elsewhere may have given to another. */
async function requireSame(id, ids) {
  if (new Set(ids).size < ids.length && `${(await readEntries(id)).ids}` !== `${ids}`) {
    throw new Error(t("The playlist was changed elsewhere. Try again."));
  }
}

export async function playlistView({ params, signal }) {
  const id = encodeURIComponent(params.id);
  const path = `/playlists/${id}`;
  const [playlist, read] = await Promise.all([api.get(path, {}, signal), readEntries(id, signal)]);
  let { ids } = read;
  const playable = () => ids.filter(read.isHere);
  playlist.name = nameOf(playlist);
  let saving = Promise.resolve();
  const isBuiltIn = isFavourites(playlist);
  if (isBuiltIn) {
    marked.listen((_kind, values) => "starred_at" in values && saving.then(refresh), signal);
  }
  const mayList = playlist.smart ? "listen" : playlist.may;
  const hasOwnRules = playlist.smart && playlist.may === "edit";
  const { rules, problems = [] } = hasOwnRules ? await api.get(`${path}/rules`, {}, signal) : {};
  const context = { context_type: "playlist", context_key: id };
  const source = read.sourceOf(() => ids);
  if (ids.length) await source.load(0);

  // The list changes at once, and the server hears of the changes in the order they were made.
  function change(newIds, focusOn, request) {
    const before = ids;
    ids = newIds;
    list.redraw(focusOn);
    saving = saving
      .then(() => requireSame(id, before))
      .then(request)
      .catch((error) => {
        toastError(error);
        refresh();
      });
  }

  function move(from, to) {
    const body = { ...entry(ids, from), ...after(ids, to > from ? to : to - 1) };
    change(moved(ids, from, to), to, () => api.put(`${path}/songs/move`, body));
  }

  function remove(index) {
    const [{ song_id, occurrence }, place] = [entry(ids, index), after(ids, index - 1)];
    const show = (values) => {
      if (isBuiltIn) showMarks("song", [song_id], values);
      saving.then(refresh);
    };
    const undo = async (added_by) => {
      await api.post(`${path}/songs`, { song_ids: [song_id], repeats: true, added_by });
      const last = timesIn(await idsInPlaylist(id), song_id);
      // Someone who may only add gets it back at the end.
      const body = { song_id, occurrence: last, ...place };
      if (mayList === "edit") await api.put(`${path}/songs/move`, body).catch(toastError);
      show(starredNow());
    };
    change(ids.toSpliced(index, 1), undefined, async () => {
      const { added_by } = await api.delete(`${path}/songs/${song_id}`, { occurrence });
      const action = read.isHere(song_id) && [t("Undo"), () => undo(added_by)];
      toast(t("Removed from {name}", { name: playlist.name }), { action });
      show({ starred_at: null });
    });
  }

  async function removeMany(indexes) {
    const question = t("Remove {count} song from {name}?|Remove {count} songs from {name}?", {
      count: indexes.length,
      name: playlist.name,
    });
    if (!(await confirmDialog(question, t("They stay in the library."), t("Remove")))) return;
    const gone = new Set(indexes);
    const entries = entriesOf(ids).filter((_entry, index) => gone.has(index));
    const left = ids.filter((_id, index) => !gone.has(index));
    change(left, undefined, () => api.post(`${path}/songs/remove`, { entries }).then(refresh));
  }

  const isCurrent = (songId, index) =>
    songId === player.song?.id &&
    occurrence(ids, index) === Math.min(occurrence(queue.ids, queue.index), timesIn(ids, songId));
  const extraItems = (index) => [
    mayList !== "listen" && [t("Remove from this playlist"), () => remove(index)],
  ];
  const list = songList({
    source,
    play: (index) =>
      playList(playable(), { start: ids.slice(0, index).filter(read.isHere).length, context }),
    signal,
    context,
    move: mayList === "edit" ? move : undefined,
    extraItems,
    // Favorites need none, as any selection can be taken out of them.
    selectionItems: (indexes) => [
      mayList !== "listen" &&
        !isBuiltIn && [t("Remove from this playlist"), () => removeMany(indexes)],
    ],
    isCurrent,
  });
  const absent = ids.length - playable().length;
  const symbol = isBuiltIn ? "heart" : "playlist";
  const items = () => playlistItems(playlist, path, isBuiltIn, rules);
  const advice = isBuiltIn
    ? t("Choose the heart beside a song to keep it here.")
    : playlist.smart
      ? t("Songs appear here as soon as they pass its rules.")
      : t("Choose “Add to a playlist” in the menu of a song or an album.");
  const controls = playable().length
    ? playButtons(playable, { items, context, type: playlist.type })
    : [rules && button(t("Edit the rules"), () => go(`#${path}/rules`)), menuButton(items)];
  return [
    hero(
      cover(playlist.cover_url, 400, symbol, playlist.name),
      playlist.name,
      [
        playlist.description,
        facts(
          songCount(playable().length),
          absent > 0 && t("{count} not here", { count: absent }),
          length(playlist.duration),
          playlist.smart && t("smart"),
          audienceOf(playlist),
          playlist.labels.includes("hidden") && t("hidden"),
        ),
      ],
      controls,
    ),
    problems.map((problem) => notice("caution", fromServer(problem))),
    ids.length ? list.element : emptyState(symbol, t("Nothing here yet"), advice),
    await sections("playlist", { playlist }, signal),
  ];
}

const SORTS = {
  name_asc: t("By title"),
  name_desc: t("By title, backwards"),
  number_prefix: t("By the number in the title"),
  shuffle: t("At random"),
};

function sortSongs(path) {
  const options = Object.entries(SORTS).map(([value, name]) => h("option", { value }, name));
  const help = t("This replaces the order that they have now.");
  const order = field(t("Order"), h("select", { name: "action" }, options), help);
  const send = (values) => api.post(`${path}/songs/sort`, values);
  return formDialog(t("Sort its songs"), order, t("Sort"), send);
}

function playlistItems(playlist, path, isBuiltIn, rules) {
  const changing = (request) => async () => (await request()) && refresh();
  const save = (values) => api.put(path, values);
  const edit = async () => {
    const now = await api.get(path);
    const submit = (values) => save(edited(now, values));
    return formDialog(t("Edit the playlist"), playlistFields(now), t("Save"), submit);
  };
  const isOwn = playlist.may === "edit" && !isBuiltIn;
  // Someone who is a guest by now can still take back what they shared.
  const wasOwn = playlist.may === "listen" && playlist.owner === me.name;
  const isShared = playlist.public || playlist.contributors.length > 0;
  const withdraw = () => save({ public: false, contributors: [] });
  const [pinned, hidden] = [!playlist.pinned_at, !playlist.labels.includes("hidden")];
  const remove = async () => {
    const consequence = t("Its songs stay in the library.");
    if (
      !(await confirmDialog(t("Delete {name}?", { name: playlist.name }), consequence, t("Delete")))
    )
      return;
    await api.delete(path);
    go("#/playlists", { replace: true });
  };
  const download = async (withSecrets) => {
    const masked = await downloadExport(`${path}/m3u`, withSecrets);
    const action = may("administrator") && [t("Download with them"), () => download(true)];
    if (masked) toast(masked, { action });
  };
  const shuffle = () => save({ rules: { ...rules, seed: newSeed() } });
  return [
    rules && [t("Edit the rules"), () => go(`#${path}/rules`)],
    playlist.may === "edit" &&
      !playlist.smart &&
      playlist.song_count > 1 && [t("Sort its songs"), changing(() => sortSongs(path))],
    rules?.sort?.some((key) => key.endsWith("random")) && [t("Draw again"), changing(shuffle)],
    isOwn && [t("Rename or describe"), changing(edit)],
    isOwn && [t("Who can see it"), changing(async () => chooseAudience(await api.get(path), save))],
    wasOwn && isShared && [t("Make it private"), changing(withdraw)],
    [pinned ? t("Pin to the top") : t("Unpin"), changing(() => api.put(`${path}/pin`, { pinned }))],
    !isBuiltIn && [
      hidden ? t("Hide it and its songs") : t("Show it again"),
      changing(() => api.put(`${path}/visibility`, { hidden })),
    ],
    ...menuItems("playlist", playlist),
    [t("Download as M3U"), () => download(false)],
    (isOwn || wasOwn) && [t("Delete the playlist"), remove],
  ];
}
