import { facts, h, length, link, locale, t } from "soundpost";
import { dayOf } from "./period.js";

const CAPTIONS = {
  hour: (most) => t("Plays each hour, at most {most}", { most }),
  day: (most) => t("Plays each day, at most {most}", { most }),
  month: (most) => t("Plays each month, at most {most}", { most }),
  year: (most) => t("Plays each year, at most {most}", { most }),
};
const FORMATS = {
  hour: { timeStyle: "short" },
  day: { dateStyle: "medium" },
  month: { month: "short", year: "numeric" },
  year: { year: "numeric" },
};

/** The days of a bar. Day 0 of a month is the last of the month before. */
function daysOf(start, step) {
  const [year, month, day] = [start.getFullYear(), start.getMonth(), start.getDate()];
  const last = { day: [month, day], month: [month + 1, 0], year: [12, 0] }[step];
  return last && { since: dayOf(year, month, day), until: dayOf(year, ...last) };
}

/** Plays over time. A bar with plays leads to its own days. */
export function chart({ chart: bars, step, undated }) {
  const most = Math.max(1, ...bars.map((bar) => bar.plays));
  const when = (bar) => new Date(bar.start).toLocaleString(locale, FORMATS[step]);
  const draw = (bar) => {
    const title = facts(
      when(bar),
      t("{count} play|{count} plays", { count: bar.plays }),
      length(bar.duration),
    );
    const column = h("span");
    column.style.height = `${(100 * bar.plays) / most}%`;
    const days = bar.plays && daysOf(new Date(bar.start), step);
    const kind = days ? { href: link("/history/top", days) } : { role: "img" };
    return h(days ? "a" : "div", { title, "aria-label": title, ...kind }, column);
  };
  const caption = facts(
    CAPTIONS[step](most),
    undated && t("{count} play with no date|{count} plays with no date", { count: undated }),
  );
  return h(
    "figure.listening-chart",
    h("figcaption.muted", caption),
    h(".listening-bars", bars.map(draw)),
    h(".listening-axis.muted", h("span", when(bars[0])), h("span", when(bars.at(-1)))),
  );
}
