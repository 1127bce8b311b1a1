import { api, may, player, recall, refresh, reloadSong, remember, t, toast } from "soundpost";

const MOST_REMEMBERED = 500;

export async function undoHealing(id) {
  await api.post(`/songs/${id}/source/undo`);
  await reloadSong(id);
  refresh();
}

let lookedUp;

export async function announceHealing() {
  const { song, isPlaying, isWaiting } = player;
  if (!isPlaying) lookedUp = null;
  if (!isPlaying || isWaiting || !song || song.pinned) return;
  if (song.origin) {
    const { title, plugin_entry_path: source } = song;
    announce(
      song,
      song.dedup_key,
      t("{title} has been healed, and now plays from {source}.", { title, source }),
    );
  } else if (song.type === "local" && may("administrator") && lookedUp !== song.id) {
    // A song shows its file even while a substitute plays, since the file is tried first.
    lookedUp = song.id;
    const found = await api.get("/sources/substitutes", { song_id: song.id }).catch(() => null);
    for (const { id, plugin_entry_path: source } of found?.substitutes ?? [])
      announce(
        song,
        id,
        t("{title} has been healed, and plays from {source} while its file is away.", {
          title: song.title,
          source,
        }),
      );
  }
}

/** Say it the first time that this browser plays the song from this substitute. */
function announce(song, substitute, news) {
  const [told, healing] = [recall("healed", []), `${song.id} ${substitute}`];
  if (told.includes(healing) || !remember("healed", [...told, healing].slice(-MOST_REMEMBERED)))
    return;
  toast(news, {
    action: may("administrator") && [t("Undo"), () => undoHealing(song.id)],
  });
}
