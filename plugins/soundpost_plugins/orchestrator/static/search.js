import { api, errorState, fill, h, resultList, section, sleep, t } from "soundpost";
import { linkView, settingsLink, sourceErrors } from "./link.js";

// Sources are other people's servers, so they are asked only once the typing has stopped.
const SOURCE_PAUSE = 400;

export const foundInSources = ({ keyword, signal }) =>
  section(t("From the sources"), meanwhile(t("Searching…"), search(keyword, signal)));

export const behindLink = ({ url, signal }) =>
  meanwhile(t("Looking it up…"), linkView(url, signal));

function meanwhile(words, content) {
  const element = h("div", h("p.muted.aside", { role: "status" }, words));
  content.catch(errorState).then((found) => fill(element, found));
  return element;
}

async function search(keyword, signal) {
  await sleep(SOURCE_PAUSE);
  const { results, errors } = await api.get("/sources/search", { keyword }, signal);
  if (results.length || errors.length) return [sourceErrors(errors), resultList(results, signal)];
  const { sources } = await api.get("/sources", {}, signal);
  const searchable = sources.filter((each) => each.can_search);
  const unready = searchable.filter((each) => each.needs_settings);
  if (searchable.length) {
    const note = ({ name }) => [
      t("{name} was not asked, as it is not set up yet.", { name }),
      " ",
      settingsLink(name),
    ];
    return [
      unready.length < searchable.length && h("p.muted.aside", t("No source has it.")),
      unready.map((each) => h("p.muted.aside", note(each))),
    ];
  }
  return h(
    "p.muted.aside",
    t("No source is switched on."),
    " ",
    h("a", { href: "#/sources" }, t("About sources")),
  );
}
