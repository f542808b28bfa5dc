// Deadlines that hold from outside the page. A script that never ends is stopped, and the tab stays usable.
const { setTimeout: sleep } = require('node:timers/promises');

const LOOK_EVERY_MS = 250;
const MOST_DIALOGS = 100;
// No command waits for a page more often than this.
const MOST_WAITS = 10;
const FROZEN = 'the page never responds';

// Gives the promise's value, or undefined once the time is up or if it fails.
function atMost(ms, promise) {
  let timer;
  const late = new Promise((resolve) => (timer = setTimeout(resolve, ms)));
  return Promise.race([promise.catch(() => {}), late]).finally(() => clearTimeout(timer));
}

const ping = (tab) => tab.cdp.send('Runtime.evaluate', { expression: '0' }).then(() => true, () => true);

// The browser interrupts a running script for these two messages alone.
async function halt(tab) {
  const scripts = (on) => atMost(2000, tab.cdp.send('Emulation.setScriptExecutionDisabled', { value: !on }));
  await scripts(false);
  for (let attempt = 0; attempt < 5 && !(await atMost(attempt ? 1000 : 1, ping(tab))); attempt += 1) {
    await atMost(1000, tab.cdp.send('Runtime.terminateExecution'));
  }
  tab.scope.leaving = true;
  await tab.page.goto('about:blank', { timeout: 5000 }).catch(() => {});
  tab.scope.leaving = false;
  await scripts(true);
}

// The last page may have frozen after it was checked, and the next must not be blamed for that.
async function wake(tab) {
  if (!(await atMost(2000, ping(tab)))) await halt(tab);
}

// A page that froze as it was parsed looks like one whose document never ends.
async function haltIfFrozen(tab) {
  if (tab.requests.betweenPages || (await atMost(1000, ping(tab)))) return;
  if (tab.halted) return;
  tab.halted = FROZEN;
  await halt(tab);
}

// Gives why the tab must be stopped, or nothing once `command.ended`.
async function trouble(tab, command) {
  const { scope, settings } = tab;
  const dialogs = scope.dialogCount;
  let started = Date.now();
  let asked = null;
  while (!(await sleep(LOOK_EVERY_MS, null, { ref: false })) && !command.ended) {
    const now = Date.now();
    if (scope.held || scope.network?.pace.next > now) started = now;
    if (asked && (tab.requests.betweenPages || scope.leaving)) asked = now;
    if (!asked) {
      asked = now;
      ping(tab).then(() => (asked = null));
    }
    if (scope.dialogCount - dialogs > MOST_DIALOGS) return 'the page never stops opening dialogs';
    if (now - asked > settings.loadMs || now - started > MOST_WAITS * settings.loadMs + 60_000) return FROZEN;
  }
}

// Runs a command. If its page had to be stopped, `tab.halted` says why until the next is opened.
async function supervised(tab, work) {
  const command = { ended: false };
  try {
    const working = (async () => ({ result: await work() }))();
    const first = await Promise.race([working, trouble(tab, command)]);
    if (typeof first !== 'string') return first.result;
    tab.halted = first;
    await halt(tab);
    await atMost(2000, working);
    throw new Error(first);
  } finally {
    command.ended = true;
  }
}

module.exports = { atMost, haltIfFrozen, supervised, wake };
