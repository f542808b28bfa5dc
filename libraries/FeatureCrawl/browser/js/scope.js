// One browser context: what happened in it since Python last asked.
const { lowerCased } = require('./network');
const sockets = require('./sockets');

const noEvents = () => ({
  answers: [], errors: [], console: [], failures: [], messages: [], dialogs: [], popups: [], unanswered: [],
});

class Scope {
  constructor(id, context, network) {
    Object.assign(this, { id, context, network });
    this.events = noEvents();
    this.headers = {};
    this.assets = new Set(); // versions of scripts and styles that have been searched
    this.cached = new Map(); // the address of an asset that now comes from the browser's cache → its answer
    this.subframes = new Set();
    this.leaving = false; // between asking for a page and its arrival, events are the last page's
    this.held = 0;
    this.dialogCount = 0;
    this.acceptDialogs = null;
    this.downloads = [];
    this.socketWatchers = []; // each tab's, for the sockets that it cannot see
    context.on('weberror', (event) => this.onError(event.error(), event.location?.().url));
    context.on('console', (message) => this.onConsole(message));
    context.on('requestfailed', (request) => this.onFailure(request));
  }

  // For a context of our own. One that a user's suite opened keeps its dialogs and sockets to itself.
  async control(link) {
    this.context.on('dialog', (dialog) => this.onDialog(dialog));
    // A worker whose script we rewrote has no IP address, so the browser takes it for a stranger to a local server.
    for (const origin of this.network.settings.origins) {
      await this.context.grantPermissions(['local-network-access'], { origin }).catch(() => {});
    }
    await this.context.routeWebSocket(/./, async (socket) => {
      const server = sockets.needsHeaders(this, socket.url()) ? await sockets.connect(this, socket) : socket.connectToServer();
      let inOrder = Promise.resolve();
      socket.onMessage((message) => {
        const asked = { scope: this.id, method: 'WS', url: socket.url(), body: String(message), type: 'WebSocket' };
        const allowed = link.ask('request', { ...asked, headers: {}, stale: this.leaving });
        inOrder = inOrder.then(async () => (await allowed) && server.send(message)).catch(() => {});
      });
    });
  }

  // Chromium sends Secure cookies to any loopback address. Playwright would leave them out.
  async cookieHeader(url) {
    const cookies = await this.context.cookies(url.replace(/^http:(?=\/\/(127\.[\d.]+|\[::1\])[:/])/, 'https:'));
    return cookies.length ? { cookie: cookies.map(({ name, value }) => `${name}=${value}`).join('; ') } : {};
  }

  drain() {
    const { events } = this;
    this.events = noEvents();
    return events;
  }

  // In a user's own suite, only the page that is checked counts. Its document came just before it was shown.
  forgetLastPage() {
    const { answers } = this.drain();
    this.events.answers = answers.slice(Math.max(0, answers.findLastIndex((answer) => answer.top)));
  }

  onError(error, url) {
    if (this.leaving) return;
    const message = [error.name, error.message].filter(Boolean).join(': ');
    this.events.errors.push({ message, stack: error.stack ?? '', url: url ?? '' });
  }

  onConsole(message) {
    if (this.leaving || message.type() !== 'error') return;
    this.events.console.push({ message: message.text(), url: message.location().url });
  }

  onFailure(request) {
    if (this.leaving) return;
    const failure = { method: request.method(), url: request.url(), type: request.resourceType() };
    this.events.failures.push({ ...failure, reason: request.failure()?.errorText ?? '' });
  }

  onDialog(dialog) {
    this.dialogCount += 1;
    this.events.dialogs.push({ kind: dialog.type(), message: dialog.message() });
    // Declining to leave would hold the crawl on the page.
    const accept = this.acceptDialogs ?? dialog.type() === 'beforeunload';
    (accept ? dialog.accept() : dialog.dismiss()).catch(() => {});
  }

  // A page that a user's suite opened loaded before we watched it. Playwright remembers its recent past.
  async recall(page) {
    const since = { filter: 'since-navigation' };
    for (const error of await page.pageErrors(since)) this.onError(error);
    for (const message of await page.consoleMessages(since)) this.onConsole(message);
    const requests = await page.requests();
    const arrival = requests.findLastIndex((request) => isTop(request, page));
    await Promise.all(requests.slice(Math.max(arrival, 0)).map((request) => this.recallRequest(request, page)));
  }

  async recallRequest(request, page) {
    if (request.failure()) this.onFailure(request);
    const response = request.existingResponse();
    if (response) await this.onResponse(response, page);
  }

  async onResponse(response, page) {
    const request = response.request();
    const type = { document: 'Document', xhr: 'XHR', fetch: 'XHR', script: 'Script', stylesheet: 'Stylesheet' }[
      request.resourceType()
    ];
    if (!type) return;
    const answer = {
      request: { method: request.method(), url: request.url(), headers: {}, body: request.postData() ?? '' },
      status: response.status(),
      headers: lowerCased(Object.entries(response.headers())),
      type,
      top: isTop(request, page),
    };
    this.events.answers.push(answer);
    if (type !== 'XHR') return;
    // The body of an answer that the page never reads never comes.
    const patience = new Promise((resolve) => setTimeout(resolve, 500));
    answer.body = (await Promise.race([response.body().catch(() => null), patience]))?.toString('base64');
  }
}

const isTop = (request, page) => request.isNavigationRequest() && request.frame() === page.mainFrame();

module.exports = { Scope };
