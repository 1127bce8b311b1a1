import { locale } from "./language.js";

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
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export const count = (number, noun) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export function size(bytes) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${units[power]}`;
}

export const date = (text) =>
  new Date(text).toLocaleString(locale, { dateStyle: "medium", timeStyle: "short" });

/** "a, b, and c". */
export const inList = (texts, options) => new Intl.ListFormat(locale, options).format(texts);

/** Join the facts that are known. */
export const facts = (...parts) => parts.filter(Boolean).join(" · ");

/** "MP3 · 320 kbit/s", of a song or a copy. */
export const audioOf = ({ format, bit_rate }) =>
  facts(format.toUpperCase(), bit_rate && `${bit_rate} kbit/s`);
