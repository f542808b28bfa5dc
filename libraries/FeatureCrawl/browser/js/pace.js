// Spaces requests to the application, and holds them back for as long as a Retry-After says.
const { setTimeout: sleep } = require('node:timers/promises');

const LONGEST_HOLD_MS = 300_000;

class Pace {
  constructor(perSecond) {
    this.gap = perSecond ? 1000 / perSecond : 0;
    this.next = 0;
    this.queue = Promise.resolve();
  }

  turn() {
    this.queue = this.queue.then(async () => {
      while (this.next > Date.now()) await sleep(this.next - Date.now());
      this.next = Date.now() + this.gap;
    });
    return this.queue;
  }

  // Whether the answer asked for a pause that is short enough to keep.
  heed(status, retryAfter) {
    if (![429, 503].includes(status) || !retryAfter) return false;
    const until = /^\d+$/.test(retryAfter) ? Date.now() + retryAfter * 1000 : Date.parse(retryAfter);
    if (!(until - Date.now() <= LONGEST_HOLD_MS)) return false;
    this.next = Math.max(this.next, until);
    return true;
  }
}

module.exports = { Pace };
