import { fill, h } from "../core/dom.js";
import { t } from "../core/language.js";
import { form } from "../ui/controls.js";
import { inWords } from "../ui/panel.js";
import { newsLine, verdict } from "../ui/status.js";
import { markWrong, settingRow, unmark } from "./rows.js";

/**
 * A form for `{ fields, settings }`. `save(changes)` resolves to the same, as they then are, and
 * `check()` to a verdict on them, if there is one.
 */
export function settingsForm(section, described, save, check) {
  const [list, news] = [h(".settings", { oninput: () => fill(news) }), newsLine()];
  let rows;

  function show({ fields, settings }) {
    const focused = [...list.children].findIndex((each) => each.contains(document.activeElement));
    rows = fields.map((each) => ({
      name: each.name,
      ...settingRow(section, each, settings[each.name]),
    }));
    fill(
      list,
      rows.map(({ element }) => element),
    );
    list.children[focused]?.querySelector("input, select, textarea").focus();
  }

  /** The server names settings by their keys, and the first that it names is the wrong one. */
  function explain(error) {
    const named = [];
    const message = error.message.replace(/[\w-]+\.\w+/g, (key) => {
      const row = rows.find(({ name }) => key === `${section}.${name}`);
      if (row) named.push(row);
      return row ? inWords(row.name) : key;
    });
    if (named.length) markWrong(named[0], message);
    throw new Error(message);
  }

  async function submit() {
    fill(news);
    const changes = changesIn(rows);
    if (!Object.keys(changes).length) return fill(news, verdict("plain", t("Nothing was changed")));
    show(await save(changes).catch(explain));
    fill(news, check && verdict("plain", t("Checking…")));
    const result = await check?.().catch((error) =>
      verdict("caution", t("Not checked: {reason}", { reason: error.message })),
    );
    fill(news, h(".actions", verdict(result ? "plain" : "good", t("Saved")), result));
  }

  show(described);
  const element = form(submit, list, [h("button.button.primary", t("Save settings")), news], {
    isGuarded: true,
  });
  // The button stays in view in a long form, so what went wrong has to stay with it.
  element.append(h(".save-bar", [...element.children].slice(1)));
  return element;
}

/** Only what was edited, so that a change made elsewhere meanwhile is not undone. */
export function changesIn(rows) {
  const pairs = rows.map((row) => {
    unmark(row.element);
    try {
      return [row.name, row.change()];
    } catch (error) {
      const message = t("{name}: {reason}", { name: inWords(row.name), reason: error.message });
      markWrong(row, message);
      throw new Error(message);
    }
  });
  return Object.fromEntries(pairs.filter(([, value]) => value !== undefined));
}
