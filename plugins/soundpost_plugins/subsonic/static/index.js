import {
  api,
  appCredentials,
  button,
  date,
  field,
  form,
  formDialog,
  h,
  link,
  named,
  notice,
  openDialog,
  panel,
  panelRow,
  panelRows,
  qrCode,
  refresh,
  serverAddress,
  t,
} from "soundpost";

const NOTE = t("Each Subsonic app gets a password of its own, which you can revoke alone.");
const FIRST_NOTE = t(
  "Open this page on the phone, or install a Subsonic app there and give it a password here.",
);
const ONLY_HERE = t(
  "This address works only on this computer. To let a phone in, start the server with --host 0.0.0.0, and open this page by the computer’s address on your network.",
);

export default function (page) {
  page.section("account", appsPanel, { order: 10 });
  page.section("welcome", firstPhone, { order: 30 });
}

async function firstPhone(visit) {
  const element = await appsPanel(visit, FIRST_NOTE);
  const isLocal = /^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname);
  const way = isLocal ? notice("plain", ONLY_HERE) : qrCode(`${serverAddress()}/`);
  element.firstChild.after(h(".stack", way));
  return element;
}

async function appsPanel({ signal }, note = NOTE) {
  const { apps } = await api.get("/apps", {}, signal);
  return panel({ title: t("Connect a phone"), note }, addingForm(), panelRows(apps.map(appRow)));
}

function appRow({ name, created_at }) {
  async function revoke() {
    const warning = h("p", t("The app is signed out, and needs a new password to come back."));
    const send = () => api.delete(`/apps/${encodeURIComponent(name)}`);
    if (await formDialog(t("Revoke {name}?", { name }), warning, t("Revoke"), send, "danger"))
      refresh();
  }
  const words = [h("span.name", name), h("p.muted", t("Added {date}", { date: date(created_at) }))];
  return panelRow(words, named(t("Revoke {name}", { name }), button(t("Revoke"), revoke)));
}

function addingForm() {
  async function add({ name }) {
    await showOnce(await api.post("/apps", { name }));
    refresh();
  }
  const input = h("input", { name: "name", required: true, placeholder: t("My phone") });
  const element = form(
    add,
    field(t("App's name"), input),
    h("button.button.primary", t("Connect")),
  );
  element.classList.add("one-line");
  return element;
}

function showOnce({ name, username, password }) {
  const advice = t(
    "Enter these in the app, or scan the code to copy them on the phone. The password is shown only this once.",
  );
  return openDialog(t("Sign in from {name}", { name }), (close) => {
    const done = button(t("Done"), () => close(), { kind: "primary" });
    return h(
      ".form",
      h("p", advice),
      appCredentials({ username, password }),
      qrCode(`${serverAddress()}/${link("/connect", { username, password })}`),
      h(".actions", done),
    );
  });
}
