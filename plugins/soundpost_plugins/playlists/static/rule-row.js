// One rule of a smart playlist: a field, how it is tested, and a value.
import { fill, fromServer, h, inWords, select, t } from "soundpost";

// A `!` stands for the opposite.
const OPERATORS = {
  text: {
    matches: t("is"),
    "!matches": t("is not"),
    contains: t("contains"),
    "!contains": t("does not contain"),
    begins_with: t("begins with"),
    ends_with: t("ends with"),
    is_set: t("is not empty"),
    "!is_set": t("is empty"),
  },
  number: {
    is: t("is"),
    "!is": t("is not"),
    at_least: t("is at least"),
    at_most: t("is at most"),
    above: t("is more than"),
    below: t("is less than"),
    between: t("is between"),
    is_set: t("is set"),
    "!is_set": t("is not set"),
  },
  date: {
    in_the_last: t("in the last"),
    "!in_the_last": t("not in the last"),
    is_set: t("at any time"),
    "!is_set": t("never"),
    during: t("in or on"),
    before: t("before"),
    after: t("after"),
    between: t("between"),
  },
  flag: { is: t("is") },
  playlist: { in: t("is"), "!in": t("is not") },
};
const PLAYLIST = {
  name: "playlist",
  label: t("Playlist"),
  group: t("Playlists"),
  kind: "playlist",
};
const DATE = { pattern: "\\d{4}(-\\d\\d){0,2}", placeholder: "YYYY-MM-DD" };

export function fieldSelect(label, fields, value, onchoose) {
  const groups = [...Map.groupBy(fields, (field) => field.group)].map(([group, own]) =>
    h(
      "optgroup",
      { label: group },
      own.map((field) => h("option", { value: field.name }, field.label)),
    ),
  );
  const onchange = (event) => onchoose(event.target.value);
  return h("select", { "aria-label": label, value, onchange }, groups);
}

/** Gives `{ element, read }`. `read()` is its criterion, or nothing while a value is lacking. */
export function ruleRow(given, isOpposite, { fields, playlists }) {
  const known = [...fields, PLAYLIST];
  const isList = "playlist" in given;
  const name = isList ? "playlist" : given.field;
  let field = known.find((each) => each.name === name);
  if (!field) {
    field = { name, label: inWords(name), group: t("Other"), kind: "number" };
    known.push(field);
  }
  let operator = (isOpposite ? "!" : "") + (isList ? "in" : given.operator);
  let value;
  const operatorPlace = h(".playlists-operator");
  const valuePlace = h(".playlists-value");

  function drawValue(shown) {
    value = valueControl(field, operator.replace("!", ""), shown, playlists);
    fill(valuePlace, value.elements);
  }

  function draw(shown) {
    const choices = { ...OPERATORS[field.kind] };
    choices[operator] ??= inWords(operator.replace("!", "not ")).toLowerCase();
    const choose = (chosen) => {
      const keeps = shapeOf(chosen) === shapeOf(operator);
      operator = chosen;
      drawValue(keeps ? value.read() : undefined);
    };
    fill(operatorPlace, select(t("Test##the comparison in a rule"), choices, operator, choose));
    drawValue(shown);
  }

  function chooseField(chosen) {
    const [before, shown] = [field, value.read()];
    field = known.find((each) => each.name === chosen);
    const keeps = field.kind === before.kind && !field.choices?.length;
    if (!keeps) operator = Object.keys(OPERATORS[field.kind])[0];
    if (chosen.endsWith("starred_at")) operator = "is_set";
    draw(keeps ? shown : undefined);
  }

  function read() {
    const [bare, found] = [operator.replace("!", ""), value.read()];
    if (found === undefined && bare !== "is_set") return undefined;
    const test =
      field === PLAYLIST
        ? { playlist: found }
        : { field: field.name, operator: bare, value: found };
    return operator.startsWith("!") ? { not: test } : test;
  }

  const isBlankTest = given.value === "" && given.operator === "matches";
  if (isBlankTest) operator = isOpposite ? "is_set" : "!is_set";
  draw(isList ? given.playlist : given.value);
  const controls = [
    fieldSelect(t("Field"), known, field.name, chooseField),
    operatorPlace,
    valuePlace,
  ];
  return { element: h(".playlists-rule", controls), read };
}

const shapeOf = (operator) => /between|in_the_last|is_set|^!?in$/.exec(operator)?.[0].slice(-2);

function valueControl(field, operator, shown, playlists) {
  if (operator === "is_set") return { read: () => undefined };
  if (field.kind === "playlist") return choice(playlistChoices(playlists, shown), shown);
  if (field.kind === "flag")
    return choice(
      [
        [true, t("yes")],
        [false, t("no")],
      ],
      shown,
    );
  if (operator === "in") return { elements: shown.join(", "), read: () => shown };
  if (field.choices?.length && operator === "matches") {
    const values = new Set([...field.choices, shown ?? field.choices[0]]);
    return choice(
      [...values].map((each) => [each, fromServer(each)]),
      shown,
    );
  }
  if (operator === "in_the_last") {
    const days = input(t("Days"), { type: "number", min: 0 }, shown ?? 30);
    return { ...days, elements: t("{number} days", { number: days.elements }) };
  }
  const isDate = field.kind === "date" && !/contains|_with|^is$/.test(operator);
  const look = isDate ? DATE : field.kind === "number" ? { type: "number", step: "any" } : {};
  if (operator !== "between") return input(t("Value"), look, shown);
  const ends = [input(t("From"), look, shown?.[0]), input(t("To"), look, shown?.[1])];
  const read = () => {
    const pair = ends.map((end) => end.read());
    return pair.includes(undefined) ? undefined : pair;
  };
  return { elements: t("{from} and {to}", { from: ends[0].elements, to: ends[1].elements }), read };
}

function playlistChoices(playlists, shown) {
  const isLost = shown !== undefined && !playlists.some(([id]) => id === shown);
  return isLost
    ? [[shown, t("{name} (not there)", { name: String(shown) })], ...playlists]
    : playlists;
}

/** `pairs` are values of any type, with their names. */
function choice(pairs, shown) {
  const index = Math.max(
    0,
    pairs.findIndex(([value]) => value === shown),
  );
  const names = pairs.map(([, name]) => name);
  const elements = select(t("Value"), names, index, () => {});
  return { elements, read: () => pairs[elements.value]?.[0] };
}

function input(label, look, value) {
  const elements = h("input", { "aria-label": label, required: true, value, ...look });
  const read = () => {
    if (!elements.validity.valid) return undefined;
    return look.type === "number" ? elements.valueAsNumber : elements.value;
  };
  return { elements, read };
}
