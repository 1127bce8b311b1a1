// Signing in at an OpenID provider, or as the user whom a proxy names.

import { api } from "./api.js";
import { send } from "./http.js";
import { t } from "./language.js";
import { isSignedIn, signInWith, signOut } from "./session.js";
import { recall, remember, storageKey } from "./storage.js";

const ATTEMPT = storageKey("attempt");
const PROXY_TRIED = storageKey("proxy-tried");
const NO_WAYS = { provider: "", proxy_user: "" };

export const ways = () =>
  send("GET", "/sso").then(
    (reply) => reply.json(),
    () => NO_WAYS,
  );

/** Leave for the provider. Whoever is signed in here on their return is connected to it. */
export async function visitProvider() {
  const redirect_uri = location.origin + location.pathname;
  const reply = await send("POST", "/sso/start", { body: { redirect_uri } });
  const { url, secret } = await reply.json();
  const attempt = { secret, redirect_uri, place: location.hash, connects: isSignedIn() };
  sessionStorage.setItem(ATTEMPT, JSON.stringify(attempt));
  location.assign(url);
}

export function signInByProxy(name) {
  sessionStorage.setItem(PROXY_TRIED, name);
  return signInWith({}, () => remember("proxy-user", name));
}

/** Finish what a provider or a proxy has begun. A new sign-in reloads the page. */
export async function arrive() {
  const query = Object.fromEntries(new URLSearchParams(location.search));
  const attempt = query.state && JSON.parse(sessionStorage.getItem(ATTEMPT));
  if (attempt) return returnFromProvider(attempt, query);
  if (!isSignedIn()) {
    remember("proxy-user", null);
    const { proxy_user } = await ways();
    // Once in a tab, or nobody could sign out.
    if (proxy_user && proxy_user !== sessionStorage.getItem(PROXY_TRIED)) {
      await signInByProxy(proxy_user);
    }
  } else if (recall("proxy-user")) {
    const { proxy_user } = await ways();
    if (proxy_user && proxy_user !== recall("proxy-user")) await signOut();
  }
}

async function returnFromProvider({ place, connects, ...kept }, { code, state, error }) {
  sessionStorage.removeItem(ATTEMPT);
  history.replaceState(null, "", location.pathname + place);
  if (!code) {
    const reason = error ?? t("it sent no code");
    throw new Error(t("The provider did not sign you in: {reason}", { reason }));
  }
  const proof = { ...kept, code, state };
  await (connects ? api.post("/me/sso", proof) : signInWith(proof));
}
