import {
  api,
  button,
  changePassword,
  date,
  field,
  formDialog,
  h,
  heading,
  me,
  named,
  newPassword,
  panel,
  panelRow,
  panelRows,
  passwordIn,
  refresh,
  sections,
  t,
  verdict,
} from "soundpost";
import { ROLES } from "./rights.js";

// Each is looked for in turn, as browsers name those that they descend from.
const BROWSERS = { Edg: "Edge", Firefox: "Firefox", Chrome: "Chrome", Safari: "Safari" };
const SYSTEMS = ["Android", "iPhone", "iPad", "Windows", "Mac", "Linux"];

export default async function accountView({ signal }) {
  const [{ devices }, added] = await Promise.all([
    api.get("/me/devices", {}, signal),
    sections("account", {}, signal),
  ]);
  const change = me.has_password && button(t("Change password"), askForPassword);
  return h(
    ".manage",
    heading(t("Your account"), `${me.name} · ${ROLES[me.role]}`, change),
    added,
    panel({ title: t("Signed-in devices") }, panelRows(devices.map(deviceRow))),
  );
}

async function askForPassword() {
  const typed = { type: "password", autocomplete: "current-password" };
  const fields = [
    h("p", t("This signs out your other devices, and revokes your app passwords.")),
    field(t("Old password"), h("input", { name: "old", required: true, ...typed })),
    newPassword(t("New password")),
  ];
  async function submit(values) {
    await api.get("/me"); // renews a stale token
    await changePassword(values.old, passwordIn(values));
  }
  // The covers and the song on the page have the old media token in their addresses.
  if (await formDialog(t("Change your password"), fields, t("Change"), submit)) location.reload();
}

function deviceName(agent) {
  const browser = BROWSERS[Object.keys(BROWSERS).find((word) => agent.includes(`${word}/`))];
  const system = SYSTEMS.find((word) => agent.includes(word));
  return browser && system
    ? t("{browser} on {system}", { browser, system })
    : agent || t("A player");
}

function deviceRow({ id, client_info, renewed_at, is_current }) {
  const name = deviceName(client_info);
  const end = () => api.delete(`/me/devices/${id}`).then(refresh);
  return panelRow(
    [
      h("span.name", name),
      h("p.muted", t("Signed in or renewed {date}", { date: date(renewed_at) })),
    ],
    is_current
      ? verdict("plain", t("This one"))
      : named(t("Sign out {name}", { name }), button(t("Sign out"), end)),
  );
}
