// Numbers, times and sizes as people read them.

const MS_PER_UNIT = { ms: 1, s: 1e3, m: 6e4, h: 3.6e6, d: 8.64e7 };

/** Reads one of the API's durations, such as 1.5s, as milliseconds. */
export function millis(text) {
  const [, amount, unit] = /^([\d.]+)([a-z]+)$/.exec(text) ?? [];
  return Number(amount) * MS_PER_UNIT[unit];
}

export function duration(ms) {
  if (!Number.isFinite(ms)) return '–';
  if (ms >= 3.6e6) return `${Math.floor(ms / 3.6e6)} h ${Math.floor((ms % 3.6e6) / 6e4)} min`;
  if (ms >= 6e4) return `${Math.floor(ms / 6e4)} min ${Math.floor((ms % 6e4) / 1e3)} s`;
  if (ms >= 999.5) return `${(ms / 1e3).toFixed(1)} s`;
  return `${Number(ms.toFixed(ms < 10 ? 1 : 0))} ms`;
}

export const span = (text) => duration(millis(text));

export function bytes(amount) {
  const power = Math.max(0, Math.min(4, Math.floor(Math.log2(amount) / 10)));
  const scaled = amount / 1024 ** power;
  return `${Number(scaled.toFixed(scaled < 10 ? 1 : 0))} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`;
}

export const count = (number) => number.toLocaleString('en', { maximumFractionDigits: 1 });

export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;

export const percent = (share) => `${Math.round(100 * share)}%`;

export const money = (amount) => amount.toLocaleString('en', { minimumFractionDigits: 2, maximumFractionDigits: 4 });

export function moment(instant) {
  const date = new Date(instant);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(undefined, {
    dateStyle: today ? undefined : 'medium',
    timeStyle: 'medium',
    hourCycle: 'h23',
  });
}

/** Leaves out the middle, since names often differ only at their ends. */
export function clipped(text, length) {
  if (text.length <= length) return text;
  const head = Math.floor((length - 1) / 2);
  return `${text.slice(0, head)}…${text.slice(text.length - (length - 1 - head))}`;
}

export const sum = (items, amountOf) => items.reduce((total, item) => total + amountOf(item), 0);
