// Doing one thing to an element, with the real mouse and keyboard.
const { settle } = require('./settle');

const KEYS = ['ArrowDown', 'ArrowRight', 'Enter'];
const MOST_SCROLLS = 3;

const rest = (tab) => settle(tab, { scroll: false, mayBeEmpty: true });

const byKeyboard = {
  type: ({ page }, text) => page.keyboard.type(text),
  slide: ({ page }) => page.keyboard.press('ArrowRight').then(() => page.keyboard.press('End')),
  async keys({ page }) {
    for (const key of KEYS) await page.keyboard.press(key);
  },
  // Some boxes search on each key, some on Enter, and some only by their button.
  async ask(tab, text, handle) {
    await tab.page.keyboard.press('Delete');
    await tab.page.keyboard.type(text);
    await rest(tab);
    await orSend(tab, handle, () => tab.page.keyboard.press('Enter'));
  },
};

const byMouse = {
  click: ({ page }, { x, y }) => page.mouse.click(x, y),
  dblclick: ({ page }, { x, y }) => page.mouse.dblclick(x, y),
  contextmenu: ({ page }, { x, y }) => page.mouse.click(x, y, { button: 'right' }),
  hover: ({ page }, { x, y }) => page.mouse.move(x, y),
  // A long press lasts until the page's timers have run.
  async hold(tab, { x, y }) {
    await tab.page.mouse.move(x, y);
    await tab.page.mouse.down();
    await settle(tab, { scroll: false, mayBeEmpty: true, inRealTime: true });
    await tab.page.mouse.up();
  },
  async drag(tab, { x, y }, handle) {
    const { mouse } = tab.page;
    await mouse.move(x, y);
    await mouse.down();
    await mouse.move(x + 8, y + 8, { steps: 2 });
    const to = (await tab.probe('point', await tab.probe('dropTarget', handle))) ?? { x: x + 60, y: y + 60 };
    await mouse.move(to.x, to.y, { steps: 3 });
    await mouse.up();
  },
};

// Sends the field's form, unless `first` has made a request by itself.
async function orSend(tab, handle, first) {
  const before = tab.requests.changes;
  await first();
  await rest(tab);
  if (tab.requests.changes !== before) return;
  const button = await tab.probe('send', handle);
  if (button !== null) await act(tab, { handle: button, action: 'click' });
}

async function scroll(tab, handle) {
  for (let round = 0; round < MOST_SCROLLS && (await tab.probe('scrollToEnd', handle)); round += 1) await rest(tab);
  return true;
}

// False if the element is gone. With `sends`, its form is sent after it.
async function act(tab, { handle, action, text, sends }) {
  if (sends && action !== 'ask') {
    let acted;
    await orSend(tab, handle, async () => (acted = await act(tab, { handle, action, text })));
    return acted;
  }
  if (action === 'trigger') return typeof (await tab.probe('press', handle)) === 'boolean';
  if (action === 'select') return tab.probe('choose', handle, Number(text));
  if (action === 'scroll') return scroll(tab, handle);
  if (action in byKeyboard) {
    if (!(await tab.probe('focus', handle))) return false;
    await byKeyboard[action](tab, text, handle);
    return true;
  }
  const point = await tab.probe('point', handle);
  if (!point) return false;
  if (point.covered && /click/.test(action)) await tab.probe('press', handle);
  else await byMouse[action](tab, point, handle);
  return true;
}

// Closes what a press opened, as a person would.
async function dismiss({ page }) {
  await page.mouse.move(0, 0);
  await page.keyboard.press('Escape');
}

module.exports = { act, dismiss };
