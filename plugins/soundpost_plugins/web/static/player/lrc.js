const STAMP = /\[(?:(\d+):(?=\d+:\d+[.,]))?(\d+):(\d+)(?:[.:,](\d+))?\]/g;
const WORD_STAMP = /<\d+:\d+(?:[.:]\d+)?>|<-?\d+,-?\d+>/g;

/** The timed lines of LRC text as `{ at, words }`, in order. Plain text has none. */
export function timedLines(text) {
  const shift = Number(/\[offset:\s*([+-]?\d+)\]/i.exec(text)?.[1] ?? 0) / 1000;
  const lines = text.split(/\r\n?|\n/).flatMap((line) => {
    const words = line.replace(STAMP, "").replace(WORD_STAMP, "").trim();
    return [...line.matchAll(STAMP)].map(([, hours = 0, minutes, seconds, fraction = 0]) => {
      return { at: hours * 3600 + minutes * 60 + Number(`${seconds}.${fraction}`) - shift, words };
    });
  });
  return lines.sort((a, b) => a.at - b.at);
}
