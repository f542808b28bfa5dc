// A mutation campaign's part in the browser: a plugin of the crawl's extension, and an extension for a suite's own browser.
const fs = require('node:fs');
const { mutate, note } = require('./mutant');

const PLANT = fs.readFileSync(require.resolve('./plant.js'), 'utf8');
const UNREACHABLE = 'featurecrawl-planted-failure';
const watched = new WeakSet();

// For a browser that the crawl does not guard. It changes the answers, and nothing else.
async function featurecrawlInject(mutant, browser) {
  if (watched.has(browser)) return;
  watched.add(browser);
  const cdp = await browser.newBrowserCDPSession();
  cdp.on('Fetch.requestPaused', async (event) => {
    const { requestId, request, responseStatusCode: responseCode } = event;
    const body = await readable(cdp, event);
    const changed = body && mutate(mutant, { request }, body);
    const kept = (event.responseHeaders ?? []).filter(({ name }) => !/^(content-(length|encoding)|cache-control)$/i.test(name));
    const responseHeaders = [...kept, { name: 'Cache-Control', value: 'no-store' }];
    const sent = changed
      ? cdp.send('Fetch.fulfillRequest', { requestId, responseCode, responseHeaders, body: changed.toString('base64') })
      : cdp.send('Fetch.continueRequest', { requestId });
    await sent.catch(() => {}); // the page may have cancelled it
  });
  const patterns = mutant.faults.map(({ url }) => ({ urlPattern: `*${url.replace(/[?\\]/g, '\\$&')}*`, requestStage: 'Response' }));
  if (patterns.length) await cdp.send('Fetch.enable', { patterns });
}

async function readable(cdp, { requestId, responseHeaders }) {
  if (responseHeaders?.some(({ value }) => value.includes('text/event-stream'))) return null;
  const got = await cdp.send('Fetch.getResponseBody', { requestId }).catch(() => null);
  return got && Buffer.from(got.body, got.base64Encoded ? 'base64' : 'utf8');
}

// The built-in faults of one tab. `plant.pages` maps an address to the names of its faults.
async function plant(mutant, page) {
  const { pages } = mutant.plant;
  await page.exposeFunction('featurecrawlNote', (state, name) => note(mutant, state, name));
  await page.addInitScript(`(() => { ${PLANT}; plant(${JSON.stringify({ ...mutant.plant, unreachable: UNREACHABLE })}); })()`);
  if (!Object.keys(pages).length) return;
  const cdp = await page.context().newCDPSession(page);
  cdp.on('Fetch.requestPaused', ({ requestId, request, resourceType }) => {
    const { pathname, search } = new URL(request.url);
    const fault = resourceType === 'Document' ? 'load' : 'request_failed';
    const fails = fault !== 'load' || pages[pathname + search + (request.urlFragment ?? '')]?.includes(fault);
    if (fails) note(mutant, 'injected', fault);
    const sent = fails
      ? cdp.send('Fetch.failRequest', { requestId, errorReason: 'ConnectionRefused' })
      : cdp.send('Fetch.continueRequest', { requestId });
    sent.catch(() => {}); // the page may have cancelled it
  });
  await cdp.send('Fetch.enable', { patterns: [{ resourceType: 'Document' }, { urlPattern: `*${UNREACHABLE}` }] });
  // A page's policy may forbid the planted requests.
  await cdp.send('Page.enable');
  await cdp.send('Page.setBypassCSP', { enabled: true });
}

exports.__esModule = true;
exports.featurecrawlInject = featurecrawlInject;
// Browser makes a keyword of each export that it can list.
Object.defineProperty(exports, 'start', {
  value: (mutant) => ({ rewrite: (answer, body) => mutate(mutant, answer, body), onPage: (page) => mutant.plant && plant(mutant, page) }),
});
