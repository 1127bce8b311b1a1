import { api } from "../core/api.js";

const PAGE = 100;
const MOST_PAGES = 40;

/** Items that are fetched as they are needed. `fetchPage(offset, limit)` gives `{ items, total }`. */
async function paged(fetchPage) {
  const pages = new Map();
  const requests = new Map();
  const pageOf = (index) => Math.floor(index / PAGE);
  const fetchOnce = async (page) => {
    const { items, total } = await fetchPage(page * PAGE, PAGE);
    source.total = total;
    pages.set(page, items);
    if (pages.size > MOST_PAGES) pages.delete(pages.keys().next().value);
  };
  const source = {
    total: 0,
    has: (index) => pages.has(pageOf(index)),
    at: (index) => pages.get(pageOf(index))[index % PAGE],
    load(index) {
      const page = pageOf(index);
      if (!requests.has(page)) {
        requests.set(
          page,
          fetchOnce(page).finally(() => requests.delete(page)),
        );
      }
      return requests.get(page);
    },
  };
  await source.load(0);
  return source;
}

/** A paged route, whose answer has its items under `key`. */
export function pagedRoute(path, key, query, signal) {
  return paged(async (offset, limit) => {
    const page = await api.get(path, { ...query, offset, limit }, signal);
    return { items: page[key], total: page.total };
  });
}

export const whole = (items) => ({ total: items.length, has: () => true, at: (i) => items[i] });
