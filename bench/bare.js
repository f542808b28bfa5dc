// The floor: only load each page and wait for its rows. Arguments: Playwright's folder, the browser, tabs, addresses.
const [playwright, executablePath, tabs, ...urls] = process.argv.slice(2);

async function work(browser) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 1000 } });
  while (urls.length) {
    await page.goto(urls.shift(), { waitUntil: 'commit' });
    await page.waitForFunction(() => document.querySelector('tbody tr'));
  }
}

(async () => {
  const browser = await require(playwright).chromium.launch({ executablePath });
  await Promise.all(Array.from({ length: Number(tabs) }, () => work(browser)));
  await browser.close();
})();
