// The screens that need no sign-in.

import { fill, h } from "../core/dom.js";
import { send } from "../core/http.js";
import { fromServer, t } from "../core/language.js";
import { join, signIn } from "../core/session.js";
import { signInByProxy, visitProvider, ways } from "../core/single-sign-on.js";
import { button, field, form } from "../ui/controls.js";
import { appCredentials } from "../ui/copyable.js";
import { icon } from "../ui/icons.js";
import { newPassword, passwordIn } from "../ui/passwords.js";
import { toasts } from "../ui/toast.js";
import { languageChoice } from "./language-choice.js";

const INVITATIONS = {
  administrator: (name) => t("{name} has invited you as an administrator.", { name }),
  member: (name) => t("{name} has invited you as a member.", { name }),
  guest: (name) => t("{name} has invited you as a guest.", { name }),
};

function show(...content) {
  const brand = h("h1.brand", icon("logo"), "Soundpost");
  fill(document.body, h("main.sign-in", brand, content), toasts);
  document.querySelector("input:not([readonly])")?.focus();
}

function usernameField(value = "") {
  const typed = { value, autocomplete: "username", autocapitalize: "none" };
  return field(t("Username"), h("input", { name: "username", required: true, ...typed }));
}

/** Keep a secret in the address out of the browser's history. */
const leavePlace = () => history.replaceState(null, "", "#/");

export function showSignIn() {
  const typed = { type: "password", autocomplete: "current-password" };
  const password = h("input", { name: "password", required: true, ...typed });
  const login = form(
    (values) => signIn(values.username, values.password),
    [usernameField(), field(t("Password"), password)],
    h("button.button.primary", t("Sign in")),
  );
  const hint = h("p.muted", t("The server printed the first password when it first started."));
  show(login, hint, languageChoice());
  ways().then(({ provider, proxy_user }) => {
    const others = [
      provider &&
        button(t("Sign in with {provider}", { provider: fromServer(provider) }), visitProvider),
      proxy_user &&
        button(t("Go on as {name}", { name: proxy_user }), () => signInByProxy(proxy_user)),
    ].filter(Boolean);
    if (others.length) hint.replaceWith(...others);
  });
}

export async function showJoining({ token }) {
  async function submit(values) {
    await join(token, values.username, passwordIn(values), leavePlace);
    location.reload();
  }
  try {
    const offer = await (await send("POST", "/auth/invitation", { body: { token } })).json();
    const fields = [usernameField(offer.username), newPassword(t("Password"))];
    show(
      h("p", INVITATIONS[offer.role](offer.sender)),
      form(submit, fields, h("button.button.primary", t("Join"))),
      languageChoice(),
    );
  } catch (error) {
    show(
      h("p.problem", { role: "alert" }, error.message),
      h("a.button", { href: "./" }, t("Sign in")),
    );
  }
}

/** What the QR code of "Connect a phone" opens. */
export function showConnecting(credentials) {
  leavePlace();
  show(h("p", t("Copy these into your Subsonic app.")), h(".form", appCredentials(credentials)));
}
