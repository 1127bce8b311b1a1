// Translation. The English text is the key, so English needs no file. A shared link's page uses
// this module too, and so it imports nothing.
const ENGLISH = "en";
const PLACEHOLDER = /\{(\w+)\}/;

const known = { page: new Map(), server: new Map() };
let patterns = [];

/** The languages that have a file, and the page's own. */
export const languages = [ENGLISH, ...document.documentElement.dataset.languages.split(" ")];
/** The one of them that is shown. */
export let language = ENGLISH;
/** The tag to give `Intl`. It keeps the browser's region, as en-GB has its own dates. */
export let locale = ENGLISH;

function written(tag) {
  try {
    const { language, script } = new Intl.Locale(tag).maximize();
    return `${language}-${script}`;
  } catch {
    return tag; // some browsers report a tag such as en-US@posix
  }
}

const spoken = (tag) => tag.split("-")[0];

/** The one of `offered` that suits a tag best. zh-Hans suits zh-CN, and zh-TW if no other does. */
export const suiting = (tag, offered) =>
  [String, written, spoken]
    .map((form) => offered.find((each) => form(each) === form(tag)))
    .find(Boolean);

/** Take up the `chosen` language, or else the browser's. `address(tag)` is where its file is. */
export async function startLanguage(address, chosen) {
  const wanted = [chosen ?? [], navigator.languages].flat();
  const best = wanted.map((tag) => suiting(tag, languages)).find(Boolean) ?? ENGLISH;
  if (best === ENGLISH || (await addTranslations(address(best)))) language = best;
  locale = navigator.languages.find((tag) => written(tag) === written(language)) ?? language;
  document.documentElement.lang = language;
}

/** Read a language's file, and say whether that worked. A text's first translation stays. */
export async function addTranslations(address) {
  try {
    const file = await (await fetch(address)).json();
    if (!file.page && !file.server) throw new TypeError('It has neither "page" nor "server"');
    for (const [part, texts] of Object.entries(known)) {
      known[part] = new Map([...Object.entries(file[part] ?? {}), ...texts]);
    }
  } catch (error) {
    console.error(`${address} could not be read, so its texts stay English:`, error);
    return false;
  }
  patterns = [...known.server.keys()].filter((text) => PLACEHOLDER.test(text)).map(pattern);
  return true;
}

/**
 * A whole sentence or label in the user's language, as in `t("Remove {name}?", { name })`.
 * In `"{count} song|{count} songs"`, `count` picks the form. What follows `##` is not shown: it
 * tells apart two meanings of a word. With an element among the values, the result is a list.
 */
export function t(english, values = {}) {
  const translation = known.page.get(english);
  if (translation) return filled(inflected(translation, locale, values.count), values);
  const [one, other = one] = english.split("##")[0].split("|");
  return filled(inflected({ one, other }, ENGLISH, values.count), values);
}

const inflected = (forms, tag, count) =>
  typeof forms === "string"
    ? forms
    : (forms[count === undefined ? "other" : new Intl.PluralRules(tag).select(count)] ??
      forms.other);

function filled(text, values) {
  const shown = (value) => (typeof value === "number" ? value.toLocaleString(locale) : value);
  const pieces = text
    .split(PLACEHOLDER)
    .map((piece, index) => (index % 2 ? shown(values[piece]) : piece));
  const hasElements = pieces.flat(Infinity).some((piece) => piece instanceof Node);
  return hasElements ? pieces : pieces.join("");
}

/**
 * What the server has worded, such as an error or a setting's help, in the user's language if that
 * is known. `{count}` matches a number and other placeholders anything. Only `{reason}` is
 * translated in its turn. A key that ends in `##` and the `note` comes first.
 */
export function fromServer(english, note) {
  const exact = known.server.get(`${english}##${note}`) ?? known.server.get(english);
  if (exact) return inflected(exact, locale);
  const fits = english ? patterns.map((each) => fit(english, each)).filter(Boolean) : [];
  // One message may quote another. The outer one's own words begin sooner.
  const [best] = fits.sort((a, b) => a.begins - b.begins || b.weight - a.weight);
  if (!best) return english;
  const { text, values } = best;
  values.reason &&= fromServer(values.reason);
  return filled(inflected(known.server.get(text), locale, values.count), values);
}

function pattern(text) {
  const pieces = text.split(PLACEHOLDER);
  const every = (parity) => pieces.filter((_, index) => index % 2 === parity);
  return { text, fixed: every(0), names: every(1) };
}

/** Not a regular expression, which could take very long over a user's text. */
function fit(message, { text, fixed, names }) {
  if (!message.startsWith(fixed[0]) || !message.endsWith(fixed.at(-1))) return null;
  const values = {};
  let start = fixed[0].length;
  for (const [index, name] of names.entries()) {
    const after = fixed[index + 1];
    const isLast = index === names.length - 1;
    const end = isLast ? message.length - after.length : message.indexOf(after, start);
    if (end < start) return null;
    values[name] = message.slice(start, end);
    start = end + after.length;
  }
  if ("count" in values && !/^[\d,.]+$/.test(values.count)) return null;
  const begins = fixed[0] ? 0 : values[names[0]].length;
  return { text, values, begins, weight: fixed.join("").length };
}
