// While songs are dragged, the playlists lie over the navigation to take them.
import { api, formDialog, h, icon, t, toastError } from "soundpost";
import { addTo, openPlaylists } from "./picker.js";
import { playlistFields } from "./playlists.js";

export function showTray(drag) {
  openPlaylists(drag.type).then(
    (playlists) => drag.signal.aborted || show(playlists, drag),
    toastError,
  );
}

function show(playlists, { ids, type, signal }) {
  async function create() {
    const submit = (values) => api.post("/playlists", { ...values, type });
    const made = await formDialog(t("New playlist"), playlistFields(), t("Create"), submit);
    if (made) await addTo(made, await ids());
  }
  const tray = h(
    "section.playlists-tray",
    { "aria-label": t("Drop on a playlist") },
    h("p.muted", t("Drop on a playlist")),
    target("plus", t("New playlist"), create),
    playlists.map((each) => target("playlist", each.name, async () => addTo(each, await ids()))),
  );
  document.body.append(tray);
  signal.addEventListener("abort", () => tray.remove());
}

function target(symbol, name, take) {
  const ondragover = (event) => {
    event.preventDefault();
    element.classList.add("playlists-over");
  };
  const ondragleave = () => element.classList.remove("playlists-over");
  const ondrop = (event) => {
    event.preventDefault();
    return take();
  };
  const listeners = { ondragenter: ondragover, ondragover, ondragleave, ondrop };
  const element = h("div", listeners, icon(symbol), h("span.clip", name));
  return element;
}
