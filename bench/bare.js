// The floor: load each page, wait for its rows and, if asked, run axe. It judges and reports nothing.
// Arguments: Playwright's folder, the launch options as JSON, axe's file or "", addresses.
const fs = require('node:fs');

const [playwright, launch, axeFile, ...urls] = process.argv.slice(2);

// As in the crawl: compiled once for each renderer, and only the rules that can be critical.
async function runAxe() {
  loadAxe.call(globalThis);
  const critical = (rule) => rule.enabled !== false && !rule.tags.includes('experimental') && (rule.impact ?? 'critical') === 'critical';
  const values = axe._audit.rules.filter(critical).map((rule) => rule.id);
  await axe.run({ runOnly: { type: 'rule', values }, resultTypes: ['violations', 'incomplete'], iframes: false, preload: false, selectors: false });
}

async function work(browser) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 1000 } });
  if (axeFile) await page.addInitScript(`globalThis.loadAxe = function () {${fs.readFileSync(axeFile, 'utf8')}\n};`);
  while (urls.length) {
    await page.goto(urls.shift(), { waitUntil: 'commit' });
    await page.waitForFunction(() => document.querySelector('tbody tr'));
    if (axeFile) await page.evaluate(runAxe);
  }
}

(async () => {
  const browser = await require(playwright).chromium.launch(JSON.parse(launch));
  await Promise.all([work(browser), work(browser)]);
  await browser.close();
})();
