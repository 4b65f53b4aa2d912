// Numbers, times and names as people read them.

export const NONE = "–";
export const GENDERS = { 8532: "Female", 8507: "Male" };
const DIMENSION_TITLES = { measurements: "Labs" };
const AGE_BUCKET_YEARS = 5;
const OLDEST_RESTRICTED_AGE = 90;
const TIME_UNITS = [
  ["d", 86400],
  ["h", 3600],
  ["min", 60],
  ["s", 1],
  ["ms", 0.001],
];

const numbers = (options) => {
  const { format } = new Intl.NumberFormat("en", options);
  return (value) => (value == null ? NONE : format(value).replace("-", "−"));
};
const fixed = (digits) => ({ minimumFractionDigits: digits, maximumFractionDigits: digits });

export const count = numbers({ maximumFractionDigits: 0 });
export const score = numbers(fixed(2));
export const tenths = numbers(fixed(1));
export const signed = numbers({ ...fixed(1), signDisplay: "exceptZero" });
export const quantity = numbers({
  maximumSignificantDigits: 4,
  maximumFractionDigits: 0,
  roundingPriority: "morePrecision",
});
const wholePercent = numbers({ style: "percent" });
const smallPercent = numbers({ style: "percent", maximumSignificantDigits: 1 });
export const percent = (share) => (share > 0 && share < 0.01 ? smallPercent(share) : wholePercent(share));

/** The restricted tier is given null for a count that could single somebody out. */
export const shownCount = (value) => (value == null ? "under 5" : count(value));
export const counted = (value, noun, plural = `${noun}s`) => `${shownCount(value)} ${value === 1 ? noun : plural}`;

export const sentence = (text) => text[0].toUpperCase() + text.slice(1).replace(/[_-]/g, " ");
export const dimensionTitle = (key) => DIMENSION_TITLES[key] ?? sentence(key);
export const gender = (id) => (id == null ? null : (GENDERS[id] ?? `Gender ${id}`));
export const joined = (...parts) => parts.flat().filter(Boolean).join(" · ");

export function ageBand(bucket, isRestricted) {
  if (bucket == null) return null;
  const from = bucket * AGE_BUCKET_YEARS;
  return isRestricted && from >= OLDEST_RESTRICTED_AGE ? `${from}+ y` : `${from}–${from + AGE_BUCKET_YEARS - 1} y`;
}

export function duration(seconds) {
  if (seconds == null) return NONE;
  const [unit, size] = TIME_UNITS.find(([, size]) => seconds >= size) ?? TIME_UNITS.at(-1);
  return `${Number((seconds / size).toFixed(seconds < 10 * size ? 1 : 0))} ${unit}`;
}

export function ago(time) {
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  if (seconds < 60) return "just now";
  const [unit, size] = TIME_UNITS.find(([, size]) => seconds >= size);
  return `${Math.floor(seconds / size)} ${unit} ago`;
}

export const moment = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
export const clock = (time) => new Date(time).toLocaleTimeString(undefined, { timeStyle: "short" });
