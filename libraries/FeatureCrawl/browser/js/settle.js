// A page has settled when its own requests, short timers and drawing have ended, lazily drawn parts included.
const { setTimeout: sleep } = require('node:timers/promises');
const { haltIfFrozen } = require('./watchdog');

const LOOK_AGAIN_MS = 4;
// What draws a page may be out of our sight, such as a worker. An empty page is watched for this long.
const EMPTY_PATIENCE_MS = 3000;

// Gives "" once the tab has settled, or says what it was still waiting for at the time limit.
async function settle(tab, how = {}) {
  if (how.outlast) await outlastSpinner(tab, how.unanswered);
  const failure = await watch(tab, how);
  // The next click may make the same request again, and that is no poll.
  tab.requests.rounds.clear();
  return tab.halted ?? failure;
}

// A request that was taken for a long poll may be what the spinner waits for.
async function outlastSpinner(tab, unanswered) {
  const { loadMs, longPollMs } = tab.settings;
  const until = Date.now() + Math.min(loadMs, unanswered ? loadMs : 2 * longPollMs);
  while (Date.now() < until && (await tab.tryProbe('spinner'))) await sleep(100);
}

async function watch(tab, { scroll = true, patient = false, mayBeEmpty = false, inRealTime = false }) {
  const { requests, scope, settings } = tab;
  const patience = patient ? settings.loadMs : settings.longPollMs;
  let started = Date.now();
  let news = { changes: requests.changes, at: started };
  let scrolled = null;
  let emptySince = null;
  while (Date.now() - started < settings.loadMs) {
    tab.assertAlive();
    if (tab.halted) return tab.halted;
    if (scope.held) {
      started = Date.now();
      for (const request of requests.pending.values()) request.since = started;
    }
    if (news.changes !== requests.changes) news = { changes: requests.changes, at: Date.now() };
    // A drawn page may keep itself busy for ever. One that still makes new requests gets longer.
    const restless = !requests.navigating && (Date.now() - news.at > 2 * patience || (!patient && Date.now() - started > settings.loadMs / 2));
    const overdue = requests.olderThan(patience);
    if ((restless || overdue.length) && (await tab.tryProbe('progress')) === 'drawn') {
      await requests.giveUp(overdue);
      if (restless) return '';
    }
    if (requests.busy) {
      await sleep(overdue.length ? 100 : LOOK_AGAIN_MS);
      continue;
    }
    const changes = requests.changes;
    // A timer may be waiting for a worker, whose work we do not see. A page of the user's own suite is only watched.
    const hurry = settings.guarded && !inRealTime && !tab.page.workers().length;
    if (!(await tab.tryMain(`calm(${hurry})`)) || changes !== requests.changes) continue;
    if (scroll && scrolled !== tab.documents) {
      scrolled = tab.documents;
      if (await tab.tryMain('scrollThrough()')) continue;
    }
    if (mayBeEmpty || (await tab.tryProbe('progress')) === 'drawn') return '';
    emptySince ??= Date.now();
    if (Date.now() - emptySince > EMPTY_PATIENCE_MS || tab.hasFailed()) return '';
  }
  const [oldest] = requests.pending.values();
  await haltIfFrozen(tab);
  await scope.network?.bodies.cut([...requests.pending.keys()]);
  return oldest ? `waiting for ${oldest.url}` : 'the page never came to rest';
}

module.exports = { settle };
