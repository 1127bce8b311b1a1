import { actionButton, api, h, t } from "soundpost";

const AT_ONCE = 20;

/** The first page of a list, and a function `into` that fills a container with it and the rest. */
export async function paged(path, name, draw, query, signal) {
  const read = (offset) => api.get(path, { ...query, limit: AT_ONCE, offset }, signal);
  const first = await read(0);
  function into(container) {
    const more = actionButton(t("Show more"), async () =>
      add(await read(container.children.length)),
    );
    function add(page) {
      container.append(...page[name].map(draw));
      more.hidden = container.children.length >= page.total;
    }
    add(first);
    return [container, h(".actions", more)];
  }
  return { ...first, into };
}
