// Repeats requests one after another, and none while the tab is hidden or updates are paused.

let paused = false;

export function setPaused(value) {
  paused = value;
}

/**
 * Hands each answer to `use`, and a failure's message to `complain`, which gets '' on success.
 * `now` asks again at once, even while paused, and drops any answer that is still on its way.
 */
export function poll(periodMs, ask, use, complain, { pausable = true } = {}) {
  let timer;
  let latest = 0;

  function schedule() {
    timer = setTimeout(() => ((paused && pausable) || document.hidden ? schedule() : now()), periodMs);
  }

  function stop() {
    clearTimeout(timer);
    latest++;
  }

  async function now() {
    stop();
    const turn = latest;
    const { answer, failure } = await ask().then(
      (answer) => ({ answer }),
      (failure) => ({ failure }),
    );
    if (turn !== latest) return;
    schedule();
    complain(failure?.message ?? '');
    if (!failure) use(answer);
  }

  now();
  return { now, stop };
}
