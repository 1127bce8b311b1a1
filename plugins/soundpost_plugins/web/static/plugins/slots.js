// How a screen takes in what plugins have added to it. A part that fails or hangs stops only itself.

import { fill, h } from "../core/dom.js";
import { sleep } from "../core/events.js";
import { t } from "../core/language.js";
import { partsChanged, partsOf } from "../core/parts.js";
import { refresh } from "../core/router.js";
import { blame } from "./loader.js";

const PATIENCE = 500;

const isItem = (item) => !item || item === "-" || item instanceof Element || Array.isArray(item);

/** The plugins' items for a menu, as `openMenu` takes them. */
export function menuItems(name, subject) {
  return partsOf(`menu ${name}`).flatMap(({ plugin, work }) => {
    const checked = (items) => {
      if (!items || (Array.isArray(items) && items.every(isItem))) return items || [];
      throw new TypeError(`The ${name} menu takes a list of [label, action] pairs`);
    };
    const failed = (error) => {
      blame(plugin, error);
      return [];
    };
    try {
      const items = work(subject);
      return items instanceof Promise ? items.then(checked).catch(failed) : checked(items);
    } catch (error) {
      return failed(error);
    }
  });
}

/** The plugins' sections for a screen, in one node. One slower than `patience` comes later. */
export async function sections(name, subject, signal, patience = PATIENCE) {
  const slot = `section ${name}`;
  partsChanged.listen((changed) => changed === slot && refresh(), signal);
  const all = new DocumentFragment();
  const drawing = partsOf(slot).map(async (part) => {
    const place = all.appendChild(new Comment(part.plugin));
    place.replaceWith(fill(new DocumentFragment(), await draw(part, { ...subject, signal })));
  });
  await Promise.race([Promise.all(drawing), sleep(patience)]);
  return all;
}

async function draw({ plugin, work }, subject) {
  try {
    return await work(subject);
  } catch (error) {
    if (subject.signal?.aborted || error?.code === "plugin_off") return null;
    if (error?.name !== "ApiError") console.error(error);
    const reason = error?.message ?? String(error);
    return h(
      "p.problem.aside",
      t("The {plugin} plugin's part is missing: {reason}", { plugin, reason }),
    );
  }
}
