import {
  button,
  copyable,
  date,
  field,
  formDialog,
  h,
  openDialog,
  qrCode,
  serverAddress,
  t,
} from "soundpost";

const TERMS = [
  ["1", t("In a day")],
  ["7", t("In a week")],
  ["30", t("In 30 days")],
  ["365", t("In a year")],
  ["0", t("Never")],
];

export function expiry({ expires_at, state }) {
  if (!expires_at) return t("Never expires");
  const when = { date: date(expires_at) };
  return state === "expired" ? t("Expired {date}", when) : t("Expires {date}", when);
}

/** Ask for the terms of a new link, or of one that is there, and `save` them. */
export function shareForm(title, share, action, save) {
  const terms = share
    ? [["", t("As it is: {expiry}", { expiry: expiry(share) })], ...TERMS]
    : TERMS;
  const options = terms.map(([value, name]) => h("option", { value }, name));
  const tick = h("input", { type: "checkbox", name: "download", checked: share?.download });
  const fields = [
    field(
      t("Message"),
      h("input", { name: "description", maxLength: 1000, value: share?.description }),
      t("Optional. Whoever opens the link sees it."),
    ),
    field(t("Expires"), h("select", { name: "days", value: share ? "" : "30" }, options)),
    h(".ticks", h("label.check-field", tick, h("span", t("Allow downloads")))),
  ];
  return formDialog(title, fields, action, ({ description, days, download }) =>
    save({ description, days: days ? Number(days) : undefined, download: Boolean(download) }),
  );
}

export function showLink(share) {
  // Only the browser knows the address that a proxy gave the server.
  const link = serverAddress() + share.path.slice(share.path.lastIndexOf("/"));
  const done = (close) => button(t("Done"), () => close(), { kind: "primary" });
  return openDialog(t("Link to {title}", { title: share.title }), (close) =>
    h(
      ".form",
      h(
        "p",
        t("Anyone who has it can listen, without an account. {expiry}.", { expiry: expiry(share) }),
      ),
      copyable(t("Link"), link),
      qrCode(link),
      h(".actions", done(close)),
    ),
  );
}
