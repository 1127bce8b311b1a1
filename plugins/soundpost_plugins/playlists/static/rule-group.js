// Rules of which all, any or none must pass. A group may hold further groups.
import { button, h, iconButton, select, t } from "soundpost";
import { ruleRow } from "./rule-row.js";

const WORDS = { all: t("all"), any: t("any"), "!any": t("none"), "!all": t("not all") };
const DEEPEST = 8;
export const NEW_RULE = { field: "genre", operator: "matches" };

const isGroup = (criterion) => "all" in criterion || "any" in criterion;

function bare(criterion, isOpposite = false) {
  return criterion.not ? bare(criterion.not, !isOpposite) : [criterion, isOpposite];
}

/** Gives `{ element, read }`, and calls `editor.changed()` when a part comes or goes. */
export function ruleGroup(criterion, editor, depth = 1) {
  let [given, isOpposite] = bare(criterion);
  if (!isGroup(given)) [given, isOpposite] = [{ all: [criterion] }, false];
  let word = (isOpposite ? "!" : "") + ("all" in given ? "all" : "any");
  const parts = new Set();
  const list = h("ul");

  function add(each) {
    const nests = isGroup(bare(each)[0]);
    const part = nests ? ruleGroup(each, editor, depth + 1) : ruleRow(...bare(each), editor);
    const remove = () => {
      parts.delete(part);
      item.remove();
      addRule.focus();
      editor.changed();
    };
    const label = nests ? t("Remove this group") : t("Remove this rule");
    const item = h("li", part.element, iconButton("close", label, remove));
    parts.add(part);
    list.append(item);
    return item;
  }

  const adding = (make) => () => {
    add(make()).querySelector("select").focus();
    editor.changed();
  };
  const addRule = button(
    t("Add a rule"),
    adding(() => NEW_RULE),
    { symbol: "plus" },
  );
  const newGroup = () => ({ [word.endsWith("all") ? "any" : "all"]: [NEW_RULE] });
  const addGroup = depth < DEEPEST && button(t("Add a group"), adding(newGroup));
  for (const each of given.all ?? given.any) add(each);

  /** A group whose rules are all still being typed is left out. */
  function read() {
    const found = [...parts].map((part) => part.read()).filter(Boolean);
    if (parts.size && !found.length) return undefined;
    const group = { [word.replace("!", "")]: found };
    return word.startsWith("!") ? { not: group } : group;
  }

  const match = select(t("Match"), WORDS, word, (chosen) => (word = chosen));
  const element = h(
    ".playlists-group",
    { role: "group", "aria-label": depth > 1 ? t("Group of rules") : t("Rules") },
    h("p.playlists-line", t("Match {choice} of these", { choice: match })),
    list,
    h(".actions", addRule, addGroup),
  );
  return { element, read };
}
