// What the page has seen since it was opened, for the charts that go back in time.

import { sum } from './format.js';

const POINTS_KEPT = 120;
const RATE_READINGS = 10;

export class Series {
  points = [];

  add(value) {
    this.points = [...this.points.slice(1 - POINTS_KEPT), { x: Date.now(), y: value }];
  }

  get latest() {
    return this.points.at(-1)?.y;
  }
}

/** A counter's growth per second, summed over nodes that may come, go and restart. */
export class Rate extends Series {
  #readings = [];
  #counterOf;

  constructor(counterOf) {
    super();
    this.#counterOf = counterOf;
  }

  observe(activities) {
    const now = {
      at: performance.now(),
      counts: new Map(activities.map((each) => [each.node, this.#counterOf(each)])),
    };
    const [then] = this.#readings;
    this.#readings = [...this.#readings.slice(1 - RATE_READINGS), now];
    if (then) {
      const growth = sum([...now.counts], ([node, count]) => Math.max(0, count - (then.counts.get(node) ?? count)));
      this.add((1000 * growth) / (now.at - then.at));
    }
  }
}
