import {
  api,
  button,
  copyable,
  date,
  edited,
  facts,
  field,
  formDialog,
  h,
  heading,
  me,
  named,
  newPassword,
  openDialog,
  panel,
  panelRow,
  panelRows,
  passwordIn,
  qrCode,
  refresh,
  serverAddress,
  t,
} from "soundpost";
import { rightsFields, summary } from "./rights.js";

const NOTE = t("Each person has their own stars, history, queue and app passwords.");

export default async function peopleView({ signal }) {
  const [{ users, ...choices }, { invitations }] = await Promise.all(
    ["/users", "/invitations"].map((path) => api.get(path, undefined, signal)),
  );
  const inviting = button(t("Invite someone"), () => invite(choices), { kind: "primary" });
  const adding = button(t("Add a person"), () => edit(choices));
  return [
    heading(t("People"), NOTE, inviting, adding),
    panel({ title: t("Accounts") }, panelRows(users.map((user) => userRow(choices, user)))),
    invitations.length > 0 &&
      panel({ title: t("Open invitations") }, panelRows(invitations.map(invitationRow))),
  ];
}

/** A change to one's own account changes what the whole page may show. */
const redraw = (user) => (user?.id === me.id ? location.reload() : refresh());

function userRow(choices, user) {
  const changing = button(t("Edit"), async () => edit(choices, await api.get(`/users/${user.id}`)));
  const removing = button(t("Remove"), () => remove(user));
  return panelRow(
    [
      h("span.name", user.id === me.id ? t("{name} (you)", { name: user.name }) : user.name),
      h("p.muted", summary(user)),
    ],
    named(t("Edit {name}", { name: user.name }), changing),
    named(t("Remove {name}", { name: user.name }), removing),
  );
}

async function edit(choices, user) {
  const rights = rightsFields(choices, user);
  const name = h("input", { name: "name", value: user?.name, required: true, autocomplete: "off" });
  const help = t("Leave it blank to keep theirs. A new one signs them out everywhere.");
  const password = user
    ? newPassword(t("New password"), { required: false, help })
    : newPassword(t("Password"));
  const shown = { name: user?.name, password: null, ...rights.read() };
  function submit(values) {
    const body = { name: values.name, password: passwordIn(values) || null, ...rights.read() };
    return user ? api.put(`/users/${user.id}`, edited(shown, body)) : api.post("/users", body);
  }
  const [title, action] = user
    ? [t("Edit {name}", { name: user.name }), t("Save")]
    : [t("Add a person"), t("Add")];
  const fields = [field(t("Name"), name), rights.fields, password];
  if (await formDialog(title, fields, action, submit)) redraw(user);
}

async function remove(user) {
  const warning = h(
    "p",
    t(
      "Their playlists, shared links, stars, history, settings and passwords are deleted for good.",
    ),
  );
  const submit = () => api.delete(`/users/${user.id}`);
  if (
    await formDialog(
      t("Remove {name}?", { name: user.name }),
      warning,
      t("Remove"),
      submit,
      "danger",
    )
  )
    redraw(user);
}

async function invite(choices) {
  const rights = rightsFields(choices);
  const days = h("input", { name: "days", type: "number", value: 7, min: 1, max: 90 });
  const fields = [
    field(
      t("For whom"),
      h("input", { name: "note", autocomplete: "off" }),
      t("A note to yourself."),
    ),
    rights.fields,
    field(t("Days until it expires"), days),
  ];
  const submit = ({ note, days }) =>
    api.post("/invitations", { note, days: Number(days), ...rights.read() });
  const made = await formDialog(t("Invite someone"), fields, t("Make a link"), submit);
  if (!made) return;
  const link = `${serverAddress()}/#/join/${made.token}`;
  refresh();
  await openDialog(t("Send this link"), (close) => {
    const done = button(t("Done"), () => close(), { kind: "primary" });
    const rule = h(
      "p",
      t("It works once, until {date}, and is shown only now.", { date: date(made.expires_at) }),
    );
    return h(".form", rule, copyable(t("Link"), link), qrCode(link), h(".actions", done));
  });
}

function invitationRow(invitation) {
  const name = invitation.note || t("Someone");
  const withdraw = () => api.delete(`/invitations/${invitation.id}`).then(refresh);
  const about = facts(
    summary(invitation),
    t("until {date}", { date: date(invitation.expires_at) }),
  );
  return panelRow(
    [h("span.name", name), h("p.muted", about)],
    named(t("Withdraw the invitation for {name}", { name }), button(t("Withdraw"), withdraw)),
  );
}
