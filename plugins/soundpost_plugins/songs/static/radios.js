import {
  api,
  button,
  confirmDialog,
  emptyState,
  facts,
  field,
  formDialog,
  go,
  h,
  heading,
  idsOf,
  may,
  pagedRoute,
  refresh,
  reloadSong,
  showEdit,
  songList,
  t,
} from "soundpost";
import { checkAddress } from "./addresses.js";

const FILTER = { type: "radio", sort: "title", order: "asc" };

function radioFields({ title = "", source_url = "", home_page = "" }) {
  const stream = { name: "url", type: "url", required: true, value: source_url };
  return [
    field(t("Name"), h("input", { name: "title", required: true, value: title })),
    field(t("Stream address"), h("input", stream)),
    field(t("Home page"), h("input", { name: "home_page", inputMode: "url", value: home_page })),
  ];
}

export async function addRadio(url = "") {
  async function submit(radio) {
    await checkAddress(radio.url, "radio");
    await api.post("/songs/radio", [radio]);
  }
  if (await formDialog(t("Add a radio"), radioFields({ source_url: url }), t("Add"), submit))
    return url ? go("#/radios") : refresh();
}

async function change(radio) {
  async function submit(values) {
    const isMoved = values.url !== radio.source_url;
    if (isMoved) await checkAddress(values.url, "radio", radio.id);
    await api.put(`/songs/${radio.id}`, values);
    await (isMoved ? reloadSong : showEdit)(radio.id);
  }
  if (
    await formDialog(
      t("Change {title}", { title: radio.title }),
      radioFields(radio),
      t("Save"),
      submit,
    )
  )
    refresh();
}

export const homePageItems = ({ home_page }) => [
  home_page && [t("Open its home page"), () => open(home_page, "_blank", "noreferrer")],
];

const siteOf = ({ home_page }) => home_page?.replace(/^https?:\/\/(www\.)?|[/?#].*/gi, "");

async function remove({ id, title }) {
  if (
    !(await confirmDialog(
      t("Delete {title}?", { title }),
      t("It also leaves its playlists."),
      t("Delete"),
    ))
  )
    return;
  await api.delete(`/songs/${id}`);
  await showEdit(id);
  refresh();
}

export const radioItems = (radio) =>
  radio.type === "radio" && [
    [t("Change its name or addresses"), () => change(radio)],
    [t("Delete the radio"), () => remove(radio)],
  ];

export async function radiosView({ signal }) {
  const source = await pagedRoute("/songs", "songs", FILTER, signal);
  const add =
    may("add_remote_songs") && button(t("Add a radio"), () => addRadio(), { symbol: "plus" });
  if (!source.total) {
    const advice = add && t("Add a station by the address of its stream.");
    return emptyState("radio", t("No radios yet"), advice, add);
  }
  const byline = (radio) => facts(radio.artist, siteOf(radio));
  const ids = () => idsOf(FILTER);
  const list = songList({ source, ids, signal, label: t("Radios"), byline });
  return [
    heading(t("Radios"), t("{count} radio|{count} radios", { count: source.total }), add),
    list.element,
  ];
}
