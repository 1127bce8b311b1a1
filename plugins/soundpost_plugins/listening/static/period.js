// Choosing the days that the history is shown for. They are kept in the address.
import { field, go, h, link, select, t, tabs } from "soundpost";

const two = (number) => String(number).padStart(2, "0");

export function dayOf(year, month, day) {
  const date = new Date(year, month, day);
  return `${date.getFullYear()}-${two(date.getMonth() + 1)}-${two(date.getDate())}`;
}

function periods() {
  const now = new Date();
  const [year, month, day] = [now.getFullYear(), now.getMonth(), now.getDate()];
  return {
    week: [t("Last 7 days"), { since: dayOf(year, month, day - 6) }],
    month: [t("Last 30 days"), { since: dayOf(year, month, day - 29) }],
    year: [t("Last 12 months"), { since: dayOf(year, month - 11, 1) }],
    this_year: [t("This year"), { since: `${year}-01-01` }],
    last_year: [t("Last year"), { since: `${year - 1}-01-01`, until: `${year - 1}-12-31` }],
    all: [t("All time"), {}],
    days: [t("Choose the days"), { since: dayOf(year, month, 1), until: dayOf(year, month, day) }],
  };
}

/** Gives the `days` to ask the server for, a `control` for a heading, and the `bar` below it. */
export function choosePeriod(path, query, usual) {
  const known = periods();
  const isOwn = Boolean(query.since || query.until);
  const name = isOwn ? "days" : Object.hasOwn(known, query.period) ? query.period : usual;
  let { since, until } = isOwn ? query : known[name][1];
  if (until && since > until) [since, until] = [until, since];
  const names = Object.fromEntries(Object.entries(known).map(([key, [label]]) => [key, label]));
  const control = select(t("Period"), names, name, (period) => go(link(path, { period })));
  const input = (name, value) => h("input", { type: "date", name, value, min: "1970-01-01" });
  const onsubmit = (event) => {
    event.preventDefault();
    go(link(path, Object.fromEntries(new FormData(event.target))));
  };
  const own = [field(t("From"), input("since", since)), field(t("To"), input("until", until))];
  const bar = [
    tabs(t("History"), [
      [t("Recently played"), link("/history", query), path === "/history"],
      [t("Most played"), link("/history/top", query), path !== "/history"],
    ]),
    name === "days" && h("form.listening-days", { onsubmit }, own, h("button.button", t("Show"))),
  ];
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  return { days: { since, until, zone }, isAll: name === "all", control, bar };
}
