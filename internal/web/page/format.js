const rounded = (value) => String(Number(value.toPrecision(3)));

export function duration(nanoseconds) {
  const seconds = nanoseconds / 1e9;
  if (seconds === 0) return "0 ms";
  if (seconds < 1e-5) return "<0.01 ms";
  if (seconds < 1e-3) return `${(seconds * 1e3).toFixed(2)} ms`;
  if (seconds < 1) return `${rounded(seconds * 1e3)} ms`;
  if (seconds < 60) return `${rounded(seconds)} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor((seconds % 3600) / 60)} min`;
}

export function bytes(size) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  while (size >= 1024 && units.length > 1) {
    size /= 1024;
    units.shift();
  }
  return `${rounded(size)} ${units[0]}`;
}

export const exact = new Intl.NumberFormat("en").format;
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;
export const rowCount = (rows) => `${rows < 1e4 ? exact(rows) : compact(rows)} ${rows === 1 ? "row" : "rows"}`;
export const percent = (fraction) => (fraction > 0 && fraction < 0.01 ? "<1%" : `${Math.round(100 * fraction)}%`);

const clockFormat = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
export const clock = (time) => clockFormat.format(new Date(time));

// withoutFolders shortens each path in a text to its last part.
export const withoutFolders = (text) => text.replace(/(^|[\s"])(?:\w+:)?[\w.-]*\/(?:[^\s"/]*\/)*(?=[^\s"/])/g, "$1");
