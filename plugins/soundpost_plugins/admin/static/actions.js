// A plugin's buttons, and the visit to a service's sign-in page that one may begin.
import {
  actionButton,
  api,
  button,
  field,
  formDialog,
  fromServer,
  h,
  inWords,
  openDialog,
  qrCode,
  refresh,
  sleep,
  t,
  toast,
} from "soundpost";

const VISIT = `soundpost:${location.pathname}:visit`;
const MASKED = /(password|token|secret|key)$/;
const CHECK_EVERY = 3000;

/** `recheck()` runs the plugin's check again, and resolves to its state. */
export function pluginButton({ label: english, path, fields }, state, recheck) {
  const label = fromServer(english);
  const needsSignIn = state === "needs_sign_in";
  const redirect_uri = location.origin + location.pathname;

  async function press() {
    let values = {};
    const send = (typed) => {
      values = typed;
      return api.post(path, { values, redirect_uri });
    };
    const answer = await (fields.length
      ? formDialog(label, fields.map(input), label, send)
      : send({}));
    if (!answer) return;
    if (answer.redirect) return leave(answer, { label, path, redirect_uri, values });
    await show(label, answer, needsSignIn && recheck);
    await recheck();
  }

  return actionButton(label, press, { kind: needsSignIn && "primary" });
}

function input(name) {
  const type = MASKED.test(name) ? "password" : "text";
  const verbatim = { autocapitalize: "none", autocomplete: "off", spellcheck: false };
  return field(inWords(name), h("input", { name, type, required: true, ...verbatim }));
}

function leave({ redirect, secret }, visit) {
  sessionStorage.setItem(VISIT, JSON.stringify({ ...visit, secret, place: location.hash }));
  location.assign(redirect);
}

/** If a service has just sent the person back, hand what it says to the action. */
export async function finishVisit() {
  const visit = location.search && JSON.parse(sessionStorage.getItem(VISIT));
  if (!visit) return;
  const { label, path, place, ...kept } = visit;
  const query = Object.fromEntries(new URLSearchParams(location.search));
  sessionStorage.removeItem(VISIT);
  history.replaceState(null, "", location.pathname + place);
  const answer = await api.post(path, { ...kept, query });
  if (answer.redirect) return leave(answer, visit);
  await show(label, answer);
  refresh();
}

function show(label, { message, link, qr_code }, recheck) {
  if (!link && !qr_code) return toast(fromServer(message) || t("Done"));
  let isOpen = true;

  async function closeOnceSignedIn(close) {
    do await sleep(CHECK_EVERY);
    while (isOpen && !["ok", "warning"].includes(await recheck()));
    if (isOpen) close();
  }

  const dialog = openDialog(label, (close) => {
    if (recheck) closeOnceSignedIn(close);
    const target = { href: link, target: "_blank", rel: "noreferrer" };
    const open =
      link && h("a.button.primary", target, t("Open {host}", { host: new URL(link).host }));
    const done = button(t("Done"), () => close());
    return h(
      ".form",
      h("p", fromServer(message)),
      qr_code && qrCode(qr_code),
      h(".actions", done, open),
    );
  });
  return dialog.then(() => {
    isOpen = false;
  });
}
