// Every request and answer of a browser, through the Fetch domain of a browser-level CDP session.
// Playwright's own routing misses shared workers, redirect hops and requests sent as a page closes,
// and its response listener loses bodies.
const { Bodies } = require('./bodies');
const { Pace } = require('./pace');
const { workerGuard } = require('./sources');

const ANSWERS_READ = ['Document', 'XHR', 'Fetch', 'Script', 'Stylesheet', 'Other'];
// Reading these to their end would starve the page. Each tab reads them as they flow.
const STREAM = /event-stream|ndjson|jsonl|json-seq|stream\+json|grpc|multipart\/(x-)?mixed/;
const CACHED_SECONDS = 3600;
const MOST_KEPT_BYTES = 20_000;
const SOCKET_MESSAGE = 'featurecrawl-socket-message';

const lowerCased = (pairs) => Object.fromEntries(pairs.map(([name, value]) => [name.toLowerCase(), value]));
const headerList = (headers) => Object.entries(headers).map(([name, value]) => ({ name, value }));
const originOf = (url) => URL.parse(url)?.origin;

// A worker's script has no resource type of its own, and the browser also runs one that is served as plain text.
const startsWorker = (headers, type) =>
  type === 'Other' && /(java|ecma)script|text\/plain|octet-stream|^$/.test(headers['content-type'] ?? '');

function isStream(headers, type) {
  const kind = headers['content-type'] ?? '';
  if (startsWorker(headers, type)) return false;
  if (type === 'Document') return kind.includes('event-stream');
  return STREAM.test(kind) || (!headers['content-length'] && /text\/plain|octet-stream/.test(kind));
}

// The browser will have this script, style, picture or font in its cache for the length of a run.
function staysCached({ request, status, headers }) {
  const rules = headers['cache-control'] ?? '';
  const isAsset = /^(image|font)\/|^text\/css|javascript/.test(headers['content-type'] ?? '');
  const lasts = Number(rules.match(/\bmax-age=(\d+)/)?.[1]) >= CACHED_SECONDS && !/no-store|no-cache/.test(rules);
  return request.method === 'GET' && status === 200 && isAsset && lasts && /^(accept-encoding)?$/i.test(headers.vary ?? '');
}

// A page that we hand over ourselves has no IP address, and the browser would keep it from its own local server.
function mayNeverEnd({ request, status, headers, type }) {
  const kind = headers['content-type'] ?? '';
  const data = ['XHR', 'Fetch'].includes(type) || (type === 'Document' && /json|csv|application\/(?!xhtml)/.test(kind));
  const flows = isStream(headers, type) || /^(video|audio|font)\//.test(kind);
  return data && !flows && status === 200 && request.method !== 'OPTIONS' && !headers['content-length'];
}

// The browser gives a stream that broke off the same end as a whole one. JSON shows which it was.
const brokeOff = ({ headers }, body) =>
  /json/.test(headers['content-type'] ?? '') && /^\s*[[{]/.test(body.subarray(0, 100)) && !/[\]}]\s*$/.test(body.subarray(-100));

class Network {
  static async watch(browser, link, settings) {
    const network = new Network(await browser.newBrowserCDPSession(), link, settings);
    await network.cdp.send('Fetch.enable', { patterns: [{ requestStage: 'Request' }] });
    return network;
  }

  constructor(cdp, link, settings) {
    Object.assign(this, { cdp, link, settings });
    this.pace = new Pace(settings.requestsPerSecond);
    this.bodies = new Bodies(cdp, settings.answerBytes);
    this.scopes = new Map(); // browser context id → scope
    this.frames = new Map(); // frame id → scope
    this.stale = new Set();
    cdp.on('Fetch.requestPaused', (event) => {
      const answered = event.responseStatusCode !== undefined || event.responseErrorReason;
      // A request that the page cancelled meanwhile cannot be continued; any other failure must not let it pass.
      (answered ? this.onAnswer(event) : this.onRequest(event)).catch(() => this.block(event.requestId));
    });
  }

  block(requestId) {
    return this.cdp.send('Fetch.failRequest', { requestId, errorReason: 'BlockedByClient' }).catch(() => {});
  }

  async scopeOf(frameId) {
    if (!this.frames.has(frameId)) {
      const found = await this.cdp.send('Target.getTargetInfo', { targetId: frameId }).catch(() => null);
      const scope = this.scopes.get(found?.targetInfo.browserContextId);
      if (scope) this.frames.set(frameId, scope);
    }
    return this.frames.get(frameId);
  }

  async onRequest({ requestId, request, frameId, resourceType }) {
    if (!/^https?:/.test(request.url)) return this.cdp.send('Fetch.continueRequest', { requestId });
    const scope = await this.scopeOf(frameId);
    const stale = Boolean(scope?.leaving) && resourceType !== 'Document';
    const asked = describe(request);
    const relayed = new URL(request.url).searchParams.get(SOCKET_MESSAGE);
    if (relayed) Object.assign(asked, { method: 'WS', url: relayed });
    const top = resourceType === 'Document' && !scope?.subframes.has(frameId);
    // An asset that the guard has let pass, and that has been searched, needs neither again.
    const known = asked.method === 'GET' && !['Document', 'Other'].includes(resourceType) && scope?.cached.get(request.url);
    if (!known && !(await this.link.ask('request', { ...asked, scope: scope?.id, type: resourceType, top, stale }))) {
      return this.block(requestId);
    }
    if (relayed) {
      const responseHeaders = headerList({ 'access-control-allow-origin': '*' });
      return this.cdp.send('Fetch.fulfillRequest', { requestId, responseCode: 204, responseHeaders });
    }
    if (this.settings.origins.includes(originOf(request.url))) await this.paced(scope);
    const extra = originOf(request.url) === this.settings.origins[0] ? scope?.headers : null;
    const headers = extra && Object.keys(extra).length ? headerList({ ...extra, ...asked.headers }) : undefined;
    const isRead = ANSWERS_READ.includes(resourceType);
    if (known && isRead) scope.events.answers.push({ ...known, request: asked, type: resourceType, stale });
    if (stale && isRead && !known) this.stale.add(requestId);
    return this.cdp.send('Fetch.continueRequest', { requestId, headers, interceptResponse: isRead && !known });
  }

  // Time spent waiting for our own pace is not the page's.
  async paced(scope) {
    if (scope) scope.held += 1;
    await this.pace.turn();
    if (scope) scope.held -= 1;
  }

  async onAnswer(event) {
    const { requestId, request, resourceType: type, responseStatusCode: status } = event;
    const stale = this.stale.delete(requestId);
    const scope = await this.scopeOf(event.frameId);
    if (event.responseErrorReason || !/^https?:/.test(request.url)) {
      return this.cdp.send('Fetch.continueRequest', { requestId });
    }
    const headers = lowerCased((event.responseHeaders ?? []).map(({ name, value }) => [name, value]));
    // See page/worker.js: such rules can also come as a file.
    if (headers['content-type']?.includes('speculationrules')) return this.block(requestId);
    const top = type === 'Document' && !scope?.subframes.has(event.frameId);
    const answer = { request: describe(request), status, headers, type, top, stale };
    answer.retry = this.settings.origins.includes(originOf(request.url)) && this.pace.heed(status, headers['retry-after']);
    const { body, taken } = await this.read(event, answer, scope);
    scope?.events.answers.push(answer);
    if (!this.settings.plugin && !stale && staysCached(answer)) this.remember(scope, answer);
    if (type === 'Document' && (originOf(request.url) !== this.settings.origins[0] || request.url.includes('response_type='))) {
      // An identity provider may have issued a code. See checks/issued.py.
      const handed = { url: request.url, location: headers.location ?? '', body: body?.subarray(0, 200_000).toString() ?? '' };
      await this.link.ask('answer', { scope: scope?.id, handed });
    }
    if (taken && !body) return this.cdp.send('Fetch.failRequest', { requestId, errorReason: answer.endless ? 'Aborted' : 'Failed' });
    const changed = body && (this.rewrite(answer, body) || (taken && body));
    if (!changed) return this.cdp.send('Fetch.continueRequest', { requestId });
    const responseHeaders = event.responseHeaders.filter(({ name }) => !/^(content-(length|encoding)|set-cookie)$/i.test(name));
    const fulfilled = { requestId, responseCode: answer.status, responseHeaders, body: changed.toString('base64') };
    return this.cdp.send('Fetch.fulfillRequest', fulfilled);
  }

  // What a page fetches by itself may be evidence on each page, so its body is kept.
  remember(scope, answer) {
    if (['Script', 'Stylesheet'].includes(answer.type)) scope?.cached.set(answer.request.url, { ...answer, body: undefined });
    else if (answer.body?.length < MOST_KEPT_BYTES) scope?.cached.set(answer.request.url, { ...answer });
  }

  // `taken`: the browser no longer has the body to pass on.
  async read(event, answer, scope) {
    if (!mayNeverEnd(answer)) return { body: await this.readWhole(event, answer, scope) };
    const { body, oversize, cut, whole } = await this.bodies.read(event);
    Object.assign(answer, { oversize, endless: cut || oversize, body: body?.toString('base64') });
    return { body: whole && !brokeOff(answer, body) ? body : null, taken: true };
  }

  async readWhole({ requestId }, answer, scope) {
    const { request, status, headers, type } = answer;
    if (status >= 300 && status < 400 && headers.location) {
      // The browser drops a redirect's body. Python asks for it again, if it may hold something.
      answer.unread = headers['content-length'] !== '0';
      return null;
    }
    if (isStream(headers, type) || /^(video|audio|font)\//.test(headers['content-type'] ?? '')) return null;
    answer.oversize = Number(headers['content-length']) > this.settings.answerBytes;
    if (answer.oversize) return null;
    const version = headers.etag ?? headers['last-modified'];
    if (version && ['Script', 'Stylesheet'].includes(type) && !this.settings.plugin) {
      if (scope?.assets.has(request.url + version)) return null;
      scope?.assets.add(request.url + version);
    }
    const got = await this.cdp.send('Fetch.getResponseBody', { requestId }).catch(() => null);
    if (!got) return null;
    const body = Buffer.from(got.body, got.base64Encoded ? 'base64' : 'utf8');
    answer.oversize = body.length > this.settings.answerBytes;
    if (!answer.oversize) answer.body = body.toString('base64');
    return body;
  }

  rewrite(answer, body) {
    const changed = this.settings.plugin?.rewrite?.(answer, body);
    if (changed) answer.body = changed.toString('base64');
    if (!startsWorker(answer.headers, answer.type)) return changed;
    const source = changed || body;
    const strict = /^\s*(\/\/.*\s*|\/\*[^]*?\*\/\s*)?["']use strict/.test(source.subarray(0, 2000)) ? "'use strict';" : '';
    return Buffer.concat([Buffer.from(strict + workerGuard), source]);
  }
}

function describe({ method, url, headers, hasPostData, postDataEntries }) {
  const parts = (postDataEntries ?? []).map(({ bytes }) => Buffer.from(bytes ?? '', 'base64'));
  // A file or a stream in the body is not shown to us, so what we do see proves nothing.
  const opaque = Boolean(hasPostData) && (!postDataEntries || postDataEntries.some(({ bytes }) => bytes === undefined));
  return { method, url, headers: lowerCased(Object.entries(headers)), body: Buffer.concat(parts).toString(), opaque };
}

module.exports = { Network, isStream, lowerCased, originOf };
