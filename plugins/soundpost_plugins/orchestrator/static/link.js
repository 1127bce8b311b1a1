import {
  addResults,
  api,
  emptyState,
  fromServer,
  h,
  heading,
  may,
  playButtons,
  resultList,
  sections,
  songCount,
  t,
  toast,
} from "soundpost";

/** Its screen in Manage is where a source is set up and signed in to. */
export const settingsLink = (name, selector = "a") =>
  may("administrator") && h(selector, { href: `#/manage/plugins/${name}` }, t("Open its settings"));

export const sourceErrors = (errors) =>
  errors.map((each) =>
    h(
      "p.problem.aside",
      t("{name}: {reason}", { name: each.plugin_entry_path, reason: fromServer(each.error) }),
      " ",
      settingsLink(each.plugin_entry_path),
    ),
  );

/** Buttons for all of a source's results, which `results()` gives. */
export function resultButtons(results) {
  const ids = async () => addResults(await results());
  const addAll = async () =>
    toast(
      t("Added {count} song to the library|Added {count} songs to the library", {
        count: (await ids()).length,
      }),
    );
  return playButtons(ids, { items: () => [[t("Add all to the library"), addAll]] });
}

/** What is behind a pasted link. */
export async function linkView(url, signal) {
  try {
    const { results, errors } = await api.get("/sources/resolve", { url }, signal);
    return [
      heading(
        t("From this link"),
        songCount(results.length),
        results.length > 0 && resultButtons(() => results),
      ),
      sourceErrors(errors),
      resultList(results, signal),
    ];
  } catch (error) {
    if (error.status !== 404) throw error;
    const ways = await sections("unknown-link", { url }, signal);
    return emptyState("globe", t("Add this link"), error.message, ways);
  }
}
