// The requests that a tab is waiting for. Polling, streams and long polls are not waited for.
const { isStream, lowerCased } = require('./network');

const NEVER_AWAITED = ['Ping', 'EventSource', 'WebSocket', 'Media', 'Prefetch', 'Preflight', 'CSPViolationReport'];
const POLLING_ROUNDS = 3;
const SOCKET_REPLY_MS = 400;
const OVERLAP_BYTES = 512;
const NEWLINE = 10;

// Addresses that two pages waited for in vain.
const longPolls = new Map();

// A poll's address and body differ only by a counter or a clock.
const kindOf = ({ method, url, postData }) =>
  `${method} ${url.replace(/\?.*/, (query) => query.replace(/\d+/g, ''))} ${(postData ?? '').replace(/"id":\s*\d+/, '')}`;

class Requests {
  constructor(cdp, scope, mainFrame) {
    Object.assign(this, { cdp, scope, mainFrame });
    this.pending = new Map();
    this.rounds = new Map();
    this.streams = new Map();
    this.sockets = new Map();
    this.changes = 0;
    this.socketBusyUntil = 0;
    cdp.on('Network.requestWillBeSent', (event) => this.onStart(event));
    cdp.on('Network.responseReceived', (event) => this.onResponse(event));
    cdp.on('Network.loadingFinished', ({ requestId }) => this.onEnd(requestId));
    cdp.on('Network.loadingFailed', ({ requestId }) => this.onEnd(requestId));
    cdp.on('Network.dataReceived', ({ requestId, data }) => data && this.onData(requestId, data));
    cdp.on('Network.eventSourceMessageReceived', ({ requestId, data }) => this.onData(requestId, base64(data)));
    scope.socketWatchers.push((expectsReply) => this.onSocket(expectsReply));
    cdp.on('Network.webSocketCreated', () => this.onSocket(true));
    cdp.on('Network.webSocketFrameSent', () => this.onSocket(true));
    cdp.on('Network.webSocketFrameReceived', () => this.onSocket(false));
    cdp.on('Network.webSocketClosed', () => this.onSocket(false));
  }

  // A new document: the last one's requests are void.
  restart(loaderId) {
    for (const [id, request] of this.pending) {
      if (id === loaderId) request.shown = true;
      else this.pending.delete(id);
    }
    this.rounds.clear();
    this.streams.clear();
    this.socketBusyUntil = 0;
  }

  onStart({ requestId, loaderId, request, type, frameId }) {
    if (type === 'EventSource') this.onSocket(true);
    // A worker's script has no loader, and ends in the worker's own session.
    if (!loaderId || NEVER_AWAITED.includes(type) || !/^https?:/.test(request.url)) return;
    const kind = kindOf(request);
    const navigation = type === 'Document' && frameId === this.mainFrame;
    const round = this.rounds.get(kind) ?? 0;
    if (!navigation && (round >= POLLING_ROUNDS || longPolls.get(kind) >= 2)) return;
    this.pending.set(requestId, { url: request.url, kind, round, type, navigation, since: Date.now() });
    this.changes += 1;
  }

  onResponse({ requestId, type, response, frameId }) {
    if (response.fromServiceWorker) this.relayed(response, type, type === 'Document' && frameId === this.mainFrame);
    const stream = isStream(lowerCased(Object.entries(response.headers)), type);
    if (stream) this.streams.set(requestId, { url: response.url, kind: response.headers['content-type'] ?? response.headers['Content-Type'] ?? '', size: 0 });
    if (stream && type !== 'EventSource') this.readStream(requestId);
    // These may never be reported as finished: a body that nobody reads, a frame in another process.
    if (stream || type === 'Fetch' || type === 'Other' || (type === 'Document' && !this.pending.get(requestId)?.navigation)) {
      this.onEnd(requestId);
    }
  }

  // What a service worker passes on, the browser asked for as the worker's own call. What it makes up had no request.
  relayed({ url, status, headers }, type, top) {
    const { answers } = this.scope.events;
    const passed = answers.findLast((one) => one.request.url === url.split('#')[0] && one.status === status && !one.top);
    const kind = ['Document', 'Script', 'Stylesheet', 'XHR', 'Fetch'].includes(type) ? type : 'Other';
    if (passed) Object.assign(passed, { type: kind, top, stale: passed.stale && !top });
    else if (top) answers.push({ request: { method: 'GET', url, headers: {} }, status, headers: lowerCased(Object.entries(headers)), type, top });
  }

  async readStream(requestId) {
    this.onSocket(true);
    try {
      this.onData(requestId, (await this.cdp.send('Network.streamResourceContent', { requestId })).bufferedData);
    } catch {
      const ended = await this.cdp.send('Network.getResponseBody', { requestId }).catch(() => null);
      if (ended) this.onData(requestId, ended.base64Encoded ? ended.body : base64(ended.body));
    }
  }

  onData(requestId, body) {
    const stream = this.streams.get(requestId);
    if (!body || !stream) return;
    const piece = Buffer.from(body, 'base64');
    const oversize = (stream.size += piece.length) > this.scope.network?.settings.answerBytes;
    // A canary may begin in one piece and end in the next.
    const joined = Buffer.concat(stream.tail ? [stream.tail, piece] : [piece]);
    stream.tail = joined.subarray(-OVERLAP_BYTES);
    this.scope.events.messages.push({ url: stream.url, kind: stream.kind, body: oversize ? '' : base64(joined), oversize });
    if (oversize) this.streams.delete(requestId);
    // The rest of an unfinished line is on its way.
    this.onSocket(!stream.kind.includes('event-stream') && piece.at(-1) !== NEWLINE);
  }

  // A socket or stream that has just opened, or was just written to, gets a moment to answer.
  onSocket(expectsReply) {
    const round = this.rounds.get('socket') ?? 0;
    if (round >= 4 * POLLING_ROUNDS) return;
    this.rounds.set('socket', round + 1);
    this.socketBusyUntil = expectsReply ? Date.now() + SOCKET_REPLY_MS : 0;
    this.changes += 1;
  }

  onEnd(requestId) {
    const request = this.pending.get(requestId);
    if (!request) return;
    this.pending.delete(requestId);
    this.rounds.set(request.kind, request.round + 1);
    longPolls.delete(request.kind);
    this.changes += 1;
  }

  get busy() {
    return this.pending.size > 0 || this.socketBusyUntil > Date.now();
  }

  get navigating() {
    return [...this.pending.values()].some((request) => request.navigation);
  }

  // Until a document has begun to arrive, the browser passes no message on to the page.
  get betweenPages() {
    return [...this.pending.values()].some((request) => request.navigation && !request.shown);
  }

  olderThan(ms) {
    return [...this.pending].filter(([, request]) => !request.navigation && Date.now() - request.since > ms);
  }

  giveUp(requests) {
    for (const [id, { url, kind }] of requests) {
      this.pending.delete(id);
      longPolls.set(kind, (longPolls.get(kind) ?? 0) + 1);
      this.scope.events.unanswered.push(url);
    }
    return this.scope.network?.bodies.cut(requests.map(([id]) => id));
  }
}

const base64 = (text) => Buffer.from(text).toString('base64');

module.exports = { Requests, base64 };
