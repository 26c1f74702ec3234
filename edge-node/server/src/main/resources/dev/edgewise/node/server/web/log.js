// Follows a job's log, with a part for each of its latest attempts, and keeps only the end of each.

import { jobPath, jobQuery, request } from './api.js';
import { byId, html, show } from './dom.js';
import { count } from './format.js';
import { terminalText } from './terminal.js';

const ATTEMPTS_SHOWN = 3;
const CHARACTERS_KEPT = 100_000;
const REDRAW_MS = 200;
const RETRY_MS = 2000;

/** A node that restarts or is busy may answer later. Any other refusal is final. */
const mayPass = ({ status }) => !status || status === 429 || status >= 500;

class AttemptLog {
  #stopper = new AbortController();
  #text = '';
  #characters = 0;
  #note = 'following';

  /** `job` is a function that returns the job as last seen, since its home may change. */
  constructor(job, attempt, changed) {
    this.attempt = attempt;
    this.#follow(job, changed);
  }

  async #follow(job, changed) {
    if (this.#stopper.signal.aborted) return;
    try {
      await this.#read(job(), changed);
      this.#note = this.#text ? '' : 'no output';
    } catch (failure) {
      this.#note = mayPass(failure) ? 'broken off; trying again' : failure.message;
      if (mayPass(failure)) setTimeout(() => this.#follow(job, changed), RETRY_MS);
    }
    changed();
  }

  async #read(job, changed) {
    const query = { ...jobQuery(job), follow: true, attempt: this.attempt };
    const response = await request(`${jobPath(job)}/logs`, { query, signal: this.#stopper.signal });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    // A stream begins at the start, but what was read before stays until it does.
    let text = '';
    let characters = 0;
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      characters += chunk.value.length;
      text = (text + chunk.value).slice(-CHARACTERS_KEPT);
      this.#text = text;
      this.#characters = characters;
      this.#note = 'following';
      changed();
    }
  }

  stop() {
    this.#stopper.abort();
  }

  draw() {
    const cut =
      this.#characters > this.#text.length &&
      `the last ${count(this.#text.length)} characters; 'edgewise logs' prints all`;
    return html(
      'div',
      { 'data-key': this.attempt },
      html('p', { class: 'muted divider' }, [`Attempt ${this.attempt}`, this.#note, cut].filter(Boolean).join(' · ')),
      html('pre', {}, terminalText(this.#text)),
    );
  }
}

export class JobLog {
  #attempts = [];
  #job;
  #redraw;
  #stopped = false;

  /** Takes each new state of the job. */
  follow(job) {
    this.#job = job;
    const next = Math.max(1, job.attempt - ATTEMPTS_SHOWN + 1, (this.#attempts.at(-1)?.attempt ?? 0) + 1);
    for (let attempt = next; attempt <= job.attempt; attempt++) {
      this.#attempts.push(
        new AttemptLog(
          () => this.#job,
          attempt,
          () => this.#drawSoon(),
        ),
      );
      if (this.#attempts.length > ATTEMPTS_SHOWN) this.#attempts.shift().stop();
      this.#drawSoon();
    }
  }

  stop() {
    this.#stopped = true;
    for (const attempt of this.#attempts) attempt.stop();
  }

  #drawSoon() {
    if (this.#redraw === undefined) this.#redraw = setTimeout(() => this.#draw(), REDRAW_MS);
  }

  #draw() {
    this.#redraw = undefined;
    if (this.#stopped) return;
    const pane = byId('log');
    const atEnd = pane.scrollTop + pane.clientHeight >= pane.scrollHeight - 8;
    show(
      pane,
      this.#attempts.map((attempt) => attempt.draw()),
    );
    if (atEnd) pane.scrollTop = pane.scrollHeight;
  }
}
