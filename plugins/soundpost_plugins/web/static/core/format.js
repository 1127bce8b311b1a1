import { locale, t } from "./language.js";

const twoDigits = (number) => String(number).padStart(2, "0");

/** 3:07, or 1:03:07. */
export function clock(seconds) {
  const whole = Number.isFinite(seconds) ? Math.max(0, Math.floor(seconds)) : 0;
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  return `${hours ? `${hours}:${twoDigits(minutes)}` : minutes}:${twoDigits(whole % 60)}`;
}

/** 42 min, or 3 h 5 min. */
export function length(seconds) {
  if (!seconds) return "";
  const minutes = Math.max(1, Math.round(seconds / 60));
  if (minutes < 60) return t("{minutes} min", { minutes });
  return t("{hours} h {minutes} min", { hours: Math.floor(minutes / 60), minutes: minutes % 60 });
}

export const songCount = (count) => t("{count} song|{count} songs", { count });
export const albumCount = (count) => t("{count} album|{count} albums", { count });

export function size(bytes) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  const digits = power ? 1 : 0;
  const exact = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  return `${(bytes / 1024 ** power).toLocaleString(locale, exact)} ${units[power]}`;
}

export const date = (text) =>
  new Date(text).toLocaleString(locale, { dateStyle: "medium", timeStyle: "short" });

/** "a, b, c". */
export const inList = (texts, options = { style: "narrow" }) =>
  new Intl.ListFormat(locale, options).format(texts);

/** Join the facts that are known. */
export const facts = (...parts) => parts.filter(Boolean).join(" · ");

/** "MP3 · 320 kbit/s", of a song or a copy. */
export const audioOf = ({ format, bit_rate }) =>
  facts(format.toUpperCase(), bit_rate && `${bit_rate} kbit/s`);
