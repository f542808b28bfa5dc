// Where a login may go on beside its page: in a popup, or in a frame of any origin. Either may go at any moment.
const { setTimeout: sleep } = require('node:timers/promises');
const { settle } = require('./settle');
const sources = require('./sources');
const { Tab } = require('./tab');

const QUIET_MS = 300;
const DRAWING_MS = 3000;
const AWAITED = ['document', 'xhr', 'fetch', 'script'];
const known = new WeakMap(); // Playwright's page or frame → its Tab or Frame

// It answers to the commands that find, press and type, as a Tab does.
class Frame {
  constructor({ page, scope, settings, cdp, requests }, frame) {
    Object.assign(this, { page, scope, settings, cdp, requests, frame });
    this.pending = new Set();
    page.on('request', (request) => {
      if (request.frame() === frame && AWAITED.includes(request.resourceType())) this.pending.add(request);
    });
    for (const end of ['requestfinished', 'requestfailed']) page.on(end, (request) => this.pending.delete(request));
  }

  get gone() {
    return this.frame.isDetached() || this.page.isClosed();
  }

  async probe(name, ...args) {
    const call = `featurecrawl.call(${JSON.stringify(name)}, {}, ${JSON.stringify(args)})`;
    const result = JSON.parse(await this.frame.evaluate(`if (!globalThis.featurecrawl) { ${sources.probe(this.settings.words)} } ${call}`));
    // The mouse does not know where the frame is, so a press goes to the element itself.
    return name === 'point' && result ? { ...result, covered: true } : result;
  }

  async rest() {
    const started = Date.now();
    let busyAt = started;
    while (!this.gone && Date.now() - busyAt < QUIET_MS && Date.now() - started < this.settings.loadMs / 2) {
      const waiting = Date.now() - started < DRAWING_MS && (await this.probe('progress').catch(() => '')) !== 'drawn';
      if (waiting || this.pending.size) busyAt = Date.now();
      await sleep(20);
    }
  }
}

const isGone = (side) => (side.frame ? side.gone : side.page.isClosed());

async function rest(side) {
  const resting = side.frame ? side.rest() : settle(side, { scroll: false, patient: true });
  await resting.catch((error) => (isGone(side) ? null : Promise.reject(error)));
}

// Each is given time to draw itself when it is first met.
async function meet(key, make) {
  if (!known.has(key)) {
    known.set(key, await make());
    await rest(known.get(key));
  }
  return known.get(key);
}

async function popupOf(tab) {
  const page = tab.popups.findLast((popup) => !popup.isClosed());
  const watch = async () => {
    await page.waitForURL(/^http/, { timeout: DRAWING_MS, waitUntil: 'commit' }).catch(() => {});
    return Object.assign(await Tab.watch(page, tab.scope, tab.settings), { opened: true });
  };
  const popup = page && (await meet(page, watch).catch((error) => (page.isClosed() ? null : Promise.reject(error))));
  return popup && !isGone(popup) ? popup : null;
}

// The frames that show, each with the address that its page gave it.
async function framesOf(tab) {
  const shown = async (frame) => {
    const element = await frame.frameElement();
    const box = await element.boundingBox();
    if (!box || box.width < 20 || box.height < 20) return [];
    const source = await element.evaluate((one) => one.src.split(/[?#;]/)[0]);
    return [{ side: await meet(frame, () => new Frame(tab, frame)), source }];
  };
  const frames = tab.page.frames().filter((frame) => frame.parentFrame());
  return (await Promise.all(frames.map((frame) => shown(frame).catch(() => [])))).flat();
}

// Python takes a closed page for a dead browser. A popup may close itself, and the browser lives.
function explainClosing(side, error) {
  const closedItself = side.opened && side.page.context().browser()?.isConnected() && /has been closed/.test(error.message);
  return closedItself ? new Error('its window closed itself') : error;
}

// A picture in which nothing that was typed shows.
function picture({ page }, { path }) {
  const typed = 'input:not([type=submit], [type=button], [type=image], [type=checkbox], [type=radio]):visible';
  const mask = page.frames().map((frame) => frame.locator(typed));
  return page.screenshot({ path, type: 'jpeg', quality: 60, timeout: 5000, mask, maskColor: '#ccc' }).then(() => true);
}

module.exports = { popupOf, framesOf, rest, explainClosing, picture };
