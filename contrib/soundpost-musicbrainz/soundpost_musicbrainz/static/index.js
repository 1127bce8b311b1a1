import {
  actionButton,
  api,
  facts,
  fill,
  h,
  heading,
  named,
  newsLine,
  notice,
  panel,
  panelRow,
  panelRows,
  refresh,
  saveAndTell,
  songList,
  songsByIds,
  t,
  toast,
} from "soundpost";

export default function (page) {
  const untagged = async (signal) => (await api.get(`/${page.name}/untagged`, {}, signal)).ids;
  const place = `/manage/library/${page.name}`;
  const title = t("Untagged files");

  page.section("song-editor", ({ song }) => song.type === "local" && suggestions(page.name, song), {
    order: 20,
  });
  page.section("library", async ({ signal }) => {
    const count = (await untagged(signal)).length;
    const note = t(
      "{count} file lacks a title or an artist.|{count} files lack a title or an artist.",
      { count },
    );
    return (
      count > 0 &&
      panel({ title, note, beside: h("a.button", { href: `#${place}` }, t("See them")) })
    );
  });
  page.route(place, async ({ signal }) => {
    const ids = await untagged(signal);
    const advice = t("Choose Edit in a song's menu, and then Suggest tags.");
    const list = songList({ source: songsByIds(() => ids), ids: () => ids, signal });
    return [heading(title, advice), list.element];
  });
}

function suggestions(plugin, song) {
  const news = newsLine();

  function row(tags) {
    async function use() {
      await saveAndTell(song, news, () => api.put(`/songs/${song.id}/tags`, tags));
      toast(news.textContent);
      refresh();
    }
    const words = facts(tags.title, tags.artist, tags.album);
    const match = t("{percent}% match", { percent: Math.round(100 * tags.score) });
    const control = named(t("Use {tags}", { tags: words }), actionButton(t("Use"), use));
    return panelRow([h("span.name", words), h("p.muted", match)], control);
  }

  async function ask() {
    const found = (await api.get(`/${plugin}/songs/${song.id}/suggestions`)).suggestions;
    return found.length ? panelRows(found.map(row)) : notice("plain", t("Nothing sounds like it."));
  }

  const failure = (error) => notice("bad", error.message);
  const beside = actionButton(t("Suggest tags"), async () =>
    fill(news, await ask().catch(failure)),
  );
  const note = t(
    "AcoustID may know this song by its sound. Only its fingerprint and length are sent.",
  );
  return panel({ title: t("Suggested tags"), note, beside }, news);
}
