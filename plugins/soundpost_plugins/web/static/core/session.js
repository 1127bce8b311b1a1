import { channel, sleep } from "./events.js";
import { ApiError, send } from "./http.js";
import { t } from "./language.js";
import { recall, remember, storageKey } from "./storage.js";

const NAME = "session";
const ENDED = "ended-sessions";
const PATIENCE = 4000;
const RETRY = 2000;
const RIVAL_CHECKS = 15;
const changed = channel();
let renewal = null;

export const accessToken = () => recall(NAME)?.access;
/** For addresses, which get copied and logged: it opens audio and covers, and nothing else. */
export const mediaToken = () => recall(NAME)?.media;
export const isSignedIn = () => Boolean(accessToken());
export const onSessionChange = changed.listen;

addEventListener("storage", ({ key }) => {
  if (key === null || key === storageKey(NAME)) changed.tell();
});

async function obtain(path, body, { token, onGranted } = {}) {
  const tokens = await (await send("POST", path, { body, token })).json();
  onGranted?.();
  const { access_token: access, refresh_token: refresh, media_token: media } = tokens;
  if (!remember(NAME, { access, refresh, media })) {
    throw new ApiError(0, t("This browser does not let the page keep its sign-in."));
  }
  changed.tell();
}

function forget() {
  remember(NAME, null);
  changed.tell();
}

export const signIn = (username, password) => obtain("/auth/login", { username, password });

export const signInWith = (proof, onGranted) => obtain("/sso/login", proof, { onGranted });

export const join = (token, username, password, onGranted) =>
  obtain("/auth/join", { token, username, password }, { onGranted });

export const changePassword = (old_password, new_password) =>
  obtain("/me/password", { old_password, new_password }, { token: accessToken() });

/** The browser forgets the sign-in in any case. A server that is away hears of it later. */
export async function signOut() {
  const session = recall(NAME);
  if (session && !(await revoke(session))) remember(ENDED, [...recall(ENDED, []), session]);
  forget();
}

/** Resolves to whether the server has been told. */
async function revoke(session) {
  const post = (path, options) =>
    send("POST", path, { ...options, signal: AbortSignal.timeout(PATIENCE) });
  try {
    await post("/auth/logout", { token: session.access }).catch(async (error) => {
      if (error.status !== 401) throw error;
      // The refresh token outlives the access token.
      const reply = await post("/auth/refresh", { body: { refresh_token: session.refresh } });
      await post("/auth/logout", { token: (await reply.json()).access_token });
    });
    return true;
  } catch (error) {
    return error.status === 401;
  }
}

/** Keep trying until the server knows of each sign-out that it has missed. */
export async function revokeEnded() {
  for (let [session] = recall(ENDED, []); session; [session] = recall(ENDED, [])) {
    const isOther = ({ access }) => access !== session.access;
    if (await revoke(session)) remember(ENDED, recall(ENDED, []).filter(isOther));
    else await sleep(RETRY);
  }
}

/** Replace an access token that is stale. A refresh token works once, so tabs take turns. */
export function renew(stale) {
  const work = () => swap(stale);
  renewal ??= (navigator.locks?.request(storageKey(NAME), work) ?? work()).finally(() => {
    renewal = null;
  });
  return renewal;
}

async function swap(stale) {
  const session = recall(NAME);
  if (!session || session.access !== stale) return;
  try {
    await obtain("/auth/refresh", { refresh_token: session.refresh });
  } catch (error) {
    if (error.status !== 401) throw error;
    // Plain HTTP has no locks, so another tab may have won, and be about to store its tokens.
    for (let check = 0; check < RIVAL_CHECKS && accessToken() === stale; check++) await sleep(100);
    if (accessToken() === stale) forget();
  }
}

/** A sign-in that an earlier release stored has no media token until it is renewed. */
export async function renewIfOld() {
  if (!mediaToken()) await renew(accessToken()).catch(() => {});
}
