// The order of a smart playlist, and how many songs it keeps.
import { button, h, iconButton, select, t } from "soundpost";
import { fieldSelect } from "./rule-row.js";

const RANDOM = { name: "random", label: t("Random"), group: t("Chance") };
const DIRECTIONS = { "": t("ascending"), "-": t("descending") };
const SHUFFLES = { 1: t("anew each hour"), 24: t("anew each day"), 168: t("anew each week") };
const UNITS = { limit: t("songs"), limit_percent: t("percent") };
const MOST_KEYS = 10;

/** Gives `{ element, read }`. `read()` gives its part of the rules. */
export function ruleOrder(rules, { fields, changed }) {
  const keys = new Set();
  const list = h("ul");
  let hours = rules.shuffle_hours ?? 24;

  function add(given) {
    const key = { name: given.replace("-", ""), sign: given.startsWith("-") ? "-" : "" };
    const shuffles = { [hours]: t("anew every {count} hours", { count: hours }), ...SHUFFLES };
    const shuffle = select(t("Shuffle"), shuffles, hours, (chosen) => (hours = Number(chosen)));
    const direction = select(t("Direction"), DIRECTIONS, key.sign, (sign) => (key.sign = sign));
    const choose = (name) => {
      key.name = name;
      shuffle.hidden = name !== "random";
      direction.hidden = name === "random";
    };
    const remove = () => {
      keys.delete(key);
      item.remove();
      more.disabled = false;
      more.focus();
      changed();
    };
    const by = fieldSelect(t("Sort by"), [RANDOM, ...fields], key.name, choose);
    const item = h(
      "li",
      h(".playlists-rule", by, direction, shuffle),
      iconButton("close", t("Remove this sort key"), remove),
    );
    choose(key.name);
    keys.add(key);
    list.append(item);
    more.disabled = keys.size >= MOST_KEYS;
    return by;
  }

  const addKey = () => {
    add("title").focus();
    changed();
  };
  const more = button(t("Add a sort key"), addKey, { symbol: "plus" });
  for (const key of rules.sort ?? []) add(key);

  const number = (label, value, placeholder) =>
    h("input", { type: "number", min: 0, "aria-label": label, value: value || "", placeholder });
  const most = number(t("Limit"), rules.limit || rules.limit_percent, t("all"));
  const skipped = number(t("Skip"), rules.offset, "0");
  const isShare = !rules.limit && rules.limit_percent;
  const unit = select(t("Unit"), UNITS, isShare ? "limit_percent" : "limit", () => {});
  const read = () => ({
    sort: [...keys].map((key) => key.sign + key.name),
    shuffle_hours: hours,
    offset: Number(skipped.value),
    [unit.value]: Number(most.value),
  });
  const element = h(
    ".playlists-group",
    list,
    h(".actions", more),
    h("p.playlists-line", t("Keep {number} {unit}", { number: most, unit })),
    h("p.playlists-line", t("Skip the first {number}", { number: skipped })),
  );
  return { element, read };
}
