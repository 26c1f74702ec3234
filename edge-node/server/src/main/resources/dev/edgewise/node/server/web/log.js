// Follows a job's log, and keeps only its end.

import { jobPath, jobQuery, request } from './api.js';
import { byId, show } from './dom.js';
import { count } from './format.js';

const CHARACTERS_KEPT = 100_000;
const REDRAW_MS = 200;

/** Returns a function that stops it. */
export function followLog(job) {
  const pane = byId('log');
  const stopper = new AbortController();
  let text = '';
  let characters = 0;
  let note = 'following';
  let redraw;

  function draw() {
    redraw = undefined;
    if (stopper.signal.aborted) return;
    const atEnd = pane.scrollTop + pane.clientHeight >= pane.scrollHeight - 8;
    show(pane, text);
    const cut = characters > text.length && `the last ${count(text.length)} characters; 'edgewise logs' prints all`;
    show(byId('log-note'), [note, cut].filter(Boolean).join(' · '));
    if (atEnd) pane.scrollTop = pane.scrollHeight;
  }

  async function read() {
    const response = await request(`${jobPath(job)}/logs`, { query: { ...jobQuery(job), follow: true }, signal: stopper.signal });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      characters += chunk.value.length;
      text = (text + chunk.value).slice(-CHARACTERS_KEPT);
      redraw ??= setTimeout(draw, REDRAW_MS);
    }
  }

  draw();
  read()
    .then(() => { note = text ? '' : 'empty'; }, (failure) => { note = `broken off: ${failure.message}`; })
    .then(draw);
  return () => stopper.abort();
}
