// Presses each button that a page shows, and reloads before each. It checks nothing, and prints how many it pressed.
// Arguments: Playwright's folder, the browser, addresses.
const [playwright, executablePath, ...urls] = process.argv.slice(2);
let pressed = 0;

async function work(browser) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 1000 } });
  const buttons = page.locator('button:visible');
  for (let url = urls.shift(); url; url = urls.shift()) {
    for (let index = 0, count = 1; index < count; index += 1) {
      await page.goto(url, { waitUntil: 'commit' });
      await page.waitForFunction(() => document.querySelector('tbody tr'));
      count = await buttons.count();
      await buttons.nth(index).click();
      pressed += 1;
    }
  }
}

(async () => {
  const browser = await require(playwright).chromium.launch({ executablePath });
  await Promise.all([work(browser), work(browser)]);
  await browser.close();
  console.log(pressed);
})();
