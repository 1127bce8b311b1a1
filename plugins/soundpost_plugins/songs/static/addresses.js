import { api, formDialog, fromServer, h, hasRoute, may, t } from "soundpost";

const NETWORK = "/manage/plugins/network";

/** Throws unless the address is new to other songs, and either answers or is wanted anyway. */
export async function checkAddress(url, type, ownId) {
  const { known, problem } = await api.post("/songs/check-address", { url, type });
  if (known && known.id !== ownId)
    throw new Error(t("{title} has this address already.", { title: known.title }));
  if (!problem) return;
  const reason = fromServer(problem);
  const title = t("This address does not work");
  // In a tab of its own, so that what was typed here stays.
  const settings =
    problem.includes("network.allow") &&
    may("administrator") &&
    hasRoute(NETWORK) &&
    h("p", h("a", { href: `#${NETWORK}`, target: "_blank" }, t("Network settings")));
  if (!(await formDialog(title, [h("p", reason), settings], t("Use it anyway"), () => true))) {
    throw new Error(reason);
  }
}
