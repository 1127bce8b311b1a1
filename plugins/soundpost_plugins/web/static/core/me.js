import { api } from "./api.js";
import { recall, remember } from "./storage.js";

const PERSONAL = ["queue", "cursor", "place", "offered", "player"];

/** Who is signed in. It is remembered, for a start at which the server does not answer. */
export const me = recall("me", { id: 1, name: "", role: "guest", permissions: [] });

/** Whether they may use a route with this `access`. */
export const may = (access) =>
  me.role === "administrator" || ["guest", me.role, ...me.permissions].includes(access);

/** Resolves to whether an administrator has changed what they may do. */
export async function syncMe() {
  const now = await api.get("/me").catch(() => null);
  if (now?.id !== me.id) return false;
  const rights = ({ role, permissions }) => `${role} ${permissions}`;
  const isChanged = rights(now) !== rights(me);
  remember("me", Object.assign(me, now));
  return isChanged;
}

/** Resolves to false if this browser was someone else's, and has to start afresh. */
export async function loadMe() {
  const before = me.id;
  remember("me", Object.assign(me, await api.get("/me").catch(() => null)));
  if (me.id === before) return true;
  for (const name of PERSONAL) remember(name, null);
  return false;
}
