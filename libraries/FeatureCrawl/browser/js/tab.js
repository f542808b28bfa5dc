// One page, with a CDP session of its own.
const { Requests, base64 } = require('./requests');
const { settle } = require('./settle');
const sources = require('./sources');
const { atMost, wake } = require('./watchdog');

const WORLD = 'featurecrawl';
const ACTIVITY = "globalThis[Symbol.for('featurecrawl')]";

class Tab {
  static async watch(page, scope, settings) {
    const cdp = await scope.context.newCDPSession(page);
    const { targetInfo } = await cdp.send('Target.getTargetInfo');
    const tab = new Tab(page, scope, settings, cdp, targetInfo.targetId);
    scope.network?.scopes.set(targetInfo.browserContextId, scope);
    const inject = (source, worldName, runImmediately) =>
      cdp.send('Page.addScriptToEvaluateOnNewDocument', { source, worldName, runImmediately });
    await Promise.all([
      cdp.send('Page.enable'),
      cdp.send('Network.enable', { maxTotalBufferSize: 10_000_000, maxPostDataSize: 10_000 }),
      settings.plugin && cdp.send('Network.setCacheDisabled', { cacheDisabled: true }),
      inject(sources.mainWorld(settings), undefined, true),
      inject(sources.probe(settings.words), WORLD, true),
      inject(sources.axe(settings.axe), WORLD, page.url() !== 'about:blank'),
    ]);
    return tab;
  }

  constructor(page, scope, settings, cdp, mainFrame) {
    Object.assign(this, { page, scope, settings, cdp, mainFrame });
    this.requests = new Requests(cdp, scope, mainFrame);
    this.documents = 0;
    this.world = null;
    this.popups = [];
    cdp.on('Page.frameAttached', ({ frameId }) => {
      scope.subframes.add(frameId);
      scope.network?.frames.set(frameId, scope);
    });
    cdp.on('Page.frameNavigated', ({ frame }) => {
      if (frame.parentId) return;
      this.documents += 1;
      this.world = null;
      this.requests.restart(frame.loaderId);
      if (frame.url !== 'about:blank') scope.leaving = false;
      if (!settings.guarded) scope.forgetLastPage();
    });
    page.on('crash', () => (this.crashed = true));
    page.on('download', (download) => scope.downloads.push(download));
    page.on('popup', (popup) => {
      this.popups.push(popup);
      scope.events.popups.push(popup.url());
    });
    page.on('websocket', (socket) =>
      socket.on('framereceived', ({ payload }) => scope.events.messages.push({ url: socket.url(), body: base64(payload) })),
    );
  }

  assertAlive() {
    if (this.crashed || this.page.isClosed()) throw new Error('the page has been closed');
  }

  hasFailed() {
    const { errors, answers } = this.scope.events;
    return errors.length > 0 || answers.some(({ status, top }) => (top && status >= 400) || [401, 403].includes(status));
  }

  async evaluate(expression, contextId) {
    let timer;
    const frozen = new Promise((_, reject) => {
      // The watchdog sees a frozen page sooner. This is for a promise that is never kept.
      timer = setTimeout(() => reject(new Error('the page does not respond')), this.settings.loadMs + 2000);
    });
    const asked = this.cdp.send('Runtime.evaluate', { expression, contextId, awaitPromise: true, returnByValue: true });
    const { result, exceptionDetails } = await Promise.race([asked, frozen]).finally(() => clearTimeout(timer));
    if (exceptionDetails) throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
    return result.value;
  }

  // Calls a function of page/*.js. A page that navigates meanwhile is asked again once it has settled.
  async probe(name, ...args) {
    const before = this.documents;
    try {
      return await this.probeOnce(name, args);
    } catch (error) {
      if (before === this.documents && !/context|navigated/i.test(error.message)) throw error;
      await settle(this);
      return this.probeOnce(name, args);
    }
  }

  async probeOnce(name, args) {
    this.world ??= (await this.cdp.send('Page.createIsolatedWorld', { frameId: this.mainFrame, worldName: WORLD }))
      .executionContextId;
    const call = `featurecrawl.call(${JSON.stringify(name)}, ${JSON.stringify(this.scope.look ?? {})}, ${JSON.stringify(args)})`;
    return JSON.parse(await this.evaluate(call, this.world));
  }

  // While a page loads, its worlds come and go. These two give null then.
  tryProbe(name) {
    return this.probeOnce(name, []).catch(() => null);
  }

  tryMain(call) {
    return this.evaluate(`${ACTIVITY}.${call}`).catch(() => null);
  }

  // Loads an address as a new document, also if only its hash differs. Gives "" or why it did not load.
  async open(url, how) {
    const { page, scope } = this;
    scope.leaving = true;
    await wake(this);
    await this.tidy();
    this.halted = undefined;
    scope.leaving = true;
    try {
      if (url.includes('#') && page.url().split('#')[0] === url.split('#')[0]) await page.goto('about:blank');
      await scope.network?.pace.queue;
      const held = Math.max(0, (scope.network?.pace.next ?? 0) - Date.now());
      await page.goto(url, { waitUntil: 'commit', timeout: this.settings.loadMs + held });
    } catch (error) {
      this.assertAlive();
      const reason = error.message.match(/net::\w+|Download is starting|Timeout/)?.[0];
      if (reason || !/interrupted by another navigation/.test(error.message)) {
        await this.recover(reason);
        return reason ?? error.message.split('\n')[0];
      }
    } finally {
      scope.leaving = false;
    }
    return url === 'about:blank' ? '' : settle(this, how);
  }

  // Leaves an empty tab, so that neither the last page nor a late error page is taken for the next one.
  async recover(reason) {
    const showsErrorPage = /^net::/.test(reason) && reason !== 'net::ERR_ABORTED';
    if (showsErrorPage) await this.page.waitForURL(/^chrome-error/, { timeout: 2000, waitUntil: 'commit' }).catch(() => {});
    await this.page.goto('about:blank', { timeout: 5000 }).catch(() => {});
  }

  async tidy() {
    const downloads = this.scope.downloads.splice(0).map((download) => download.cancel());
    await atMost(5000, Promise.allSettled([...downloads, ...this.popups.splice(0).map((popup) => popup.close())]));
  }
}

module.exports = { Tab };
