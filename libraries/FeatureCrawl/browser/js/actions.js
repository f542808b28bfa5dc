// Looking at a tab, and measuring it.
const { act } = require('./gestures');
const { settle } = require('./settle');

const TAB_PRESSES = 15;
const PHONE_HEIGHT = 740;
const NOT_CSS = /^(text|role|xpath|id|css|data-test(-?id)?)=|^\/\/|^["']|>>|:has-text|:text|:visible/;

let marks = 0;

// The probe reads CSS. Playwright resolves any other kind of selector, and the probe finds what it marked.
async function asCss(tab, selector) {
  if (!selector || !NOT_CSS.test(selector)) return selector;
  const mark = `data-featurecrawl-${++marks}`;
  await (tab.frame ?? tab.page).locator(selector).evaluateAll((found, name) => found.forEach((one) => one.setAttribute(name, '')), mark);
  return `[${mark}]`;
}

async function find(tab, selector, waitMs = 0, hidden = false) {
  if (waitMs) await tab.page.locator(selector).filter({ visible: true }).first().waitFor({ timeout: waitMs }).catch(() => {});
  return tab.probe('find', await asCss(tab, selector), hidden);
}

async function read(tab, { failure = '', scroll = true } = {}) {
  const { scope, settings } = tab;
  if (failure) return { failure, events: scope.drain() };
  for (const selector of settings.dismiss) {
    const handle = await find(tab, selector);
    if (handle !== null && (await act(tab, { handle, action: 'click' }))) await settle(tab, { scroll });
  }
  for (const [name, selector] of Object.entries(settings.selectors)) scope.look[name] = await asCss(tab, selector);
  const [view, aftermath] = await Promise.all([tab.probe('read'), tab.tryMain('aftermath()')]);
  return { view, ...aftermath, failure, events: scope.drain() };
}

async function keyboardReaches(tab) {
  for (let press = 0; press < TAB_PRESSES; press += 1) {
    await tab.page.keyboard.press('Tab');
    if (await tab.probe('focusLeftBody')) return true;
  }
  return false;
}

async function atWidths(tab, widths) {
  if (!widths.length) return [];
  const size = tab.page.viewportSize() ?? (await tab.probe('size'));
  const measured = [];
  for (const width of widths) {
    await tab.page.setViewportSize({ width, height: PHONE_HEIGHT });
    let fit = await tab.probe('phoneFit');
    // Scripts and transitions may still be adapting the page.
    if (fit.overflow || fit.menuLost) {
      await settle(tab, { scroll: false, mayBeEmpty: true });
      fit = await tab.probe('phoneFit');
    }
    measured.push({ width, ...fit });
  }
  await tab.page.setViewportSize(size);
  return measured;
}

async function posture(tab, { impacts, widths }) {
  const axe = await tab.probe('accessibility', impacts);
  const keyboard = await keyboardReaches(tab);
  return { ...axe, keyboard, phones: await atWidths(tab, widths), events: tab.scope.drain() };
}

async function screenshot(tab, { path, handle, cover }) {
  await tab.probe('outline', handle);
  try {
    // A page that has been replaced since its texts were read may show other keys.
    if (!(await tab.probe('cover', cover))) return '';
    await tab.page.screenshot({ path, type: 'jpeg', quality: 60, timeout: 5000, caret: 'initial' });
    return tab.page.url();
  } finally {
    await tab.probe('uncover');
    await tab.probe('outline', null);
  }
}

module.exports = { find, read, posture, screenshot };
