import {
  api,
  button,
  date,
  definitions,
  facts,
  fill,
  fromServer,
  h,
  refresh,
  reloadSong,
  t,
} from "soundpost";

export async function sourcePanel(id) {
  const path = `/songs/${id}/source`;
  const panel = h("section.source-panel", { tabIndex: -1 });
  const problem = h("p.problem", { role: "alert" });
  const change = (label, request) =>
    button(label, async () => {
      try {
        problem.textContent = "";
        show(await request());
        panel.focus();
        refresh();
        await reloadSong(id);
      } catch (error) {
        problem.textContent = error.message;
      }
    });

  function show({ origin, substitute, pinned }) {
    const standIn =
      substitute && facts(substitute.plugin_entry_path, substitute.title, substitute.artist);
    fill(
      panel,
      definitions({
        [t("Source")]: origin.plugin_entry_path || origin.source_url,
        [t("Healed")]: substitute ? date(substitute.created_at) : t("No"),
        [t("Plays from")]: standIn,
        [t("Because")]: fromServer(substitute?.reason),
        [t("Pinned")]: pinned && t("It keeps to this source, and is never healed."),
      }),
      problem,
      h(
        ".actions",
        substitute && change(t("Undo the healing"), () => api.post(`${path}/undo`)),
        pinned
          ? change(t("Allow healing"), () => api.delete(`${path}/pin`))
          : change(t("Keep to this source"), () => api.post(`${path}/pin`)),
      ),
    );
  }

  await api.get(path).then(show, (error) => fill(panel, h("p.problem", error.message)));
  return panel;
}
