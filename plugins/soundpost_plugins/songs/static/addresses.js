import { api, formDialog, fromServer, h, t } from "soundpost";

/** Throws unless the address is new to the library, and either answers or is wanted anyway. */
export async function checkAddress(url, type) {
  const { known, problem } = await api.post("/songs/check-address", { url, type });
  if (known) throw new Error(t("{title} has this address already.", { title: known.title }));
  if (!problem) return;
  const reason = fromServer(problem);
  const title = t("This address does not work");
  if (!(await formDialog(title, h("p", reason), t("Use it anyway"), () => true))) {
    throw new Error(reason);
  }
}
