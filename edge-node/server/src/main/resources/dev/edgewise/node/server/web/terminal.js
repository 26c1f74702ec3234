// Shows a program's output much as a terminal would: with its colours, and its lines as last drawn.

import { html } from './dom.js';

const ESCAPE = '\x1b';
// A control sequence, a command such as a window's title, or a short escape. The last may be cut off.
const SEQUENCE = new RegExp(`${ESCAPE}(?:\\[([0-?]*)[ -/]*([@-~]|$)|\\][^\x07${ESCAPE}\\n]*\x07?|[ -/]*[0-~]?)`, 'g');
const TONES = ['idle', 'bad', 'good', 'paused', 'running', 'other', 'running', ''];
const EXTENDED_COLOURS = [38, 48];

/** Returns the tone after a list of graphic codes. Only the eight text colours are kept. */
function toneAfter(tone, parameters) {
  const codes = parameters.split(';').map(Number);
  let next = tone;
  for (let at = 0; at < codes.length; at++) {
    const code = codes[at];
    if (code === 0 || code === 39 || code === 38) next = '';
    else if ((code >= 30 && code <= 37) || (code >= 90 && code <= 97)) next = TONES[code % 10];
    if (EXTENDED_COLOURS.includes(code)) at += codes[at + 1] === 5 ? 2 : 4;
  }
  return next;
}

/** A progress bar draws its line again after each carriage return, so only the last drawing stays. */
const lastDrawing = (line) =>
  line.split('\r').findLast((drawing) => drawing.replace(SEQUENCE, '') !== '') ?? line.replaceAll('\r', '');

/** Returns text and elements. The output never becomes markup. */
export function terminalText(output) {
  const text = output.split('\n').map(lastDrawing).join('\n');
  const pieces = [];
  let tone = '';
  let start = 0;
  const addUpTo = (end) => {
    const piece = text.slice(start, end);
    if (piece) pieces.push(tone ? html('span', { class: `toned ${tone}` }, piece) : piece);
  };
  for (const sequence of text.matchAll(SEQUENCE)) {
    addUpTo(sequence.index);
    start = sequence.index + sequence[0].length;
    if (sequence[2] === 'm') tone = toneAfter(tone, sequence[1]);
  }
  addUpTo(text.length);
  return pieces;
}
