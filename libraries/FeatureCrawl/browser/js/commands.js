// What Python may ask. Each command gets its arguments by name; `tab` is a tab's number.
const fs = require('node:fs');
const actions = require('./actions');
const gestures = require('./gestures');
require('./localhost');
const { Network } = require('./network');
const { Scope } = require('./scope');
const { settle } = require('./settle');
const sources = require('./sources');
const { Tab } = require('./tab');
const { supervised, wake } = require('./watchdog');
const windows = require('./windows');

const networks = new WeakMap(); // browser → Network
const scopes = new WeakMap(); // context → Scope
const tabs = new Map();
const launched = new Map(); // link → the process id of the browser that it guards
let count = 0;

async function watchBrowser(link, settings, browser) {
  const network = await Network.watch(browser, link, settings);
  if (!settings.local) return network;
  const { processInfo } = await network.cdp.send('SystemInfo.getProcessInfo');
  launched.set(link, processInfo.find(({ type }) => type === 'browser').id);
  browser.on('disconnected', () => launched.delete(link));
  for (const signal of ['SIGINT', 'SIGTERM']) process.prependOnceListener(signal, () => abandon(link));
  return network;
}

// A plugin is a JSON file that names its `module`, whose `start` gives `rewrite(answer, body)` and `onPage(page)`.
function loadPlugin(file) {
  const data = JSON.parse(fs.readFileSync(file, 'utf8'));
  return require(data.module).start(data);
}

async function adopt(link, options, page, browser) {
  const settings = { ...options, plugin: options.plugin && loadPlugin(options.plugin) };
  const known = [...tabs].find(([, tab]) => tab.page === page);
  if (known) return { tab: known[0], scope: known[1].scope.id };
  if (settings.guarded && !networks.has(browser)) {
    networks.set(browser, await watchBrowser(link, settings, browser));
  }
  const context = page.context();
  if (!scopes.has(context)) {
    const scope = Object.assign(new Scope(++count, context, networks.get(browser)), { look: {} });
    scopes.set(context, scope);
    if (settings.guarded) await scope.control(link);
  }
  const scope = scopes.get(context);
  if (!settings.guarded) {
    await scope.recall(page);
    if (!scope.network) page.on('response', (response) => scope.onResponse(response, page));
  }
  const tab = register(await Tab.watch(page, scope, settings));
  await settings.plugin?.onPage?.(page);
  return { tab, scope: scope.id, pids: [process.pid, launched.get(link)] };
}

function register(tab) {
  if (tab.number) return tab.number;
  tabs.set((tab.number = ++count), tab);
  (tab.opened ? tab.scope.context : tab.page).once('close', () => tabs.delete(tab.number));
  return tab.number;
}

// Python is gone, and the guard with it. Killing the browser gives no page the chance to write as it closes.
function abandon(link) {
  if (!launched.has(link)) return;
  process.kill(launched.get(link), 'SIGKILL');
  process.exit(1);
}

const onTab = {
  open: async (tab, { url, ...how }) => actions.read(tab, { failure: await tab.open(url, how), ...how }),
  settle: async (tab, how) => actions.read(tab, { failure: await settle(tab, how), ...how }),
  drain: (tab) => ({ events: tab.scope.drain(), failure: tab.halted }),
  probe: (tab, { name, args }) => tab.probe(name, ...args),
  find: (tab, { selector, waitMs, hidden }) => actions.find(tab, selector, waitMs, hidden),
  act: gestures.act,
  dismiss: gestures.dismiss,
  key: (tab, { key }) => tab.page.keyboard.press(key),
  posture: actions.posture,
  screenshot: actions.screenshot,
  configure: ({ scope }, { look, ...values }) => void Object.assign(scope, values, { look: { ...scope.look, ...look } }),
  moved(tab) {
    const before = tab.checked;
    tab.checked = `${tab.documents} ${tab.page.url()}`;
    return before !== tab.checked;
  },
  listens: (tab, { kinds }) => tab.tryMain(`listens(${JSON.stringify(kinds)})`),
  tidy: (tab) => tab.tidy(),
  forbidWindows: (tab) => tab.evaluate('void (window.open = () => null)'),
  offline: ({ scope }, { offline }) => scope.context.setOffline(offline),

  // The window that the last click opened, as a tab.
  async popup(tab, { waitMs }) {
    const page = tab.popups.at(-1) ?? (waitMs && (await tab.page.waitForEvent('popup', { timeout: waitMs }).catch(() => null)));
    if (!page) return null;
    await page.waitForLoadState('load', { timeout: tab.settings.loadMs }).catch(() => {});
    return page.isClosed() ? null : register(await Tab.watch(page, tab.scope, tab.settings));
  },
  loginPopup: async (tab) => windows.popupOf(tab).then((popup) => popup && register(popup)),
  frames: async (tab) => (await windows.framesOf(tab)).map(({ side, source }) => [register(side), source]),
  rest: windows.rest,
  picture: windows.picture,

  async download({ page, scope, settings }, { selector }) {
    const [download] = await Promise.all([
      page.waitForEvent('download', { timeout: settings.loadMs / 4 }),
      page.locator(selector).click(),
    ]);
    scope.downloads.length = 0;
    const bytes = Buffer.concat(await (await download.createReadStream()).toArray());
    return { name: download.suggestedFilename(), url: download.url(), body: bytes.toString('base64') };
  },

  cookies: ({ scope }) => scope.context.cookies(),
  addCookies: ({ scope }, { cookies }) => scope.context.addCookies(cookies),
  clearCookies: ({ scope }) => scope.context.clearCookies(),
  state: ({ scope }) => scope.context.storageState({ indexedDB: true }),
  setState: ({ scope }, { state }) => scope.context.setStorageState(state),

  // sessionStorage belongs to a tab, so it is filled as the tab's next page of that origin starts.
  async seedSession(tab, { origin, items }) {
    const source = sources.seedSession(origin, items);
    const { identifier } = await tab.cdp.send('Page.addScriptToEvaluateOnNewDocument', { source, worldName: 'seed' });
    tab.page.once('domcontentloaded', () => tab.cdp.send('Page.removeScriptToEvaluateOnNewDocument', { identifier }).catch(() => {}));
  },

  async startTrace({ scope }) {
    if (scope.tracing) return scope.context.tracing.startChunk();
    scope.tracing = true;
    return scope.context.tracing.start({ screenshots: true, snapshots: true });
  },
  async stopTrace({ scope }, { path }) {
    await scope.context.tracing.stopChunk(path ? { path } : {});
    return Boolean(path) && fs.existsSync(path);
  },

  // Pages leave while the guard still stands.
  async leave(tab) {
    const { scope } = tab;
    await wake(tab);
    tab.halted = undefined;
    Object.assign(scope, { leaving: true, acceptDialogs: null });
    await Promise.allSettled(scope.context.pages().map((page) => page.goto('about:blank', { timeout: 2000 })));
    scope.leaving = false;
    return { events: scope.drain() };
  },
};

const commands = Object.fromEntries(
  Object.entries(onTab).map(([name, command]) => [
    name,
    async ({ tab, ...args }) => {
      if (!tabs.has(tab)) throw new Error('the page has been closed');
      const found = tabs.get(tab);
      try {
        return await supervised(found, () => command(found, args));
      } catch (error) {
        throw windows.explainClosing(found, error);
      }
    },
  ]),
);

module.exports = { commands, adopt, abandon };
