// The menu, and the controls in it that are not plain links.
const LANDMARKS = 'nav, [role=navigation], [role=menubar], [role=menu]';
const NOT_A_MENU = /pagina|pager|breadcrumb/i;
const CLICKABLE =
  'a, button, summary, [onclick], [tabindex], [aria-expanded], [aria-haspopup], [data-href], [data-url], [data-route], ' +
  '[role=button], [role=link], [role=menuitem], [role=treeitem], [role=tab]';
// In a header, these may open a drawer or a popover that holds more of the menu.
const OPENERS = ':is(header, [role=banner]) :is(button, [role=button])';
const DROPDOWNS = ':is(button, [role=button]):is([aria-haspopup=menu], [aria-haspopup=true])';
const NAMES_A_MENU = /menu|menü|nav|burger|drawer|sidebar|☰|≡/i;
const DIALOGS = 'dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true], .modal';

const describedAs = (element) => `${element.id} ${element.getAttribute('class')} ${element.getAttribute('aria-label')}`;

// The configured selector can match other content on other pages. It is the menu where it holds the menu's links.
function holdsMenu(element) {
  if (!look.menuLinks?.length) return true;
  const hrefs = new Set([...all('a[href]', element)].map((link) => link.href));
  return look.menuLinks.filter((href) => hrefs.has(href)).length * 2 >= look.menuLinks.length;
}

// A dropdown's list is a part of the menu at most, and says nothing of where the rest is.
function isDropdown(element) {
  const opened = () => all(`${DROPDOWNS}[aria-expanded=true]`).some((opener) => !contains(element, opener));
  return element.matches('[role=menu]') && (!hasSize(element) || opened());
}

const hasMenu = () => menus().some((menu) => look.menu || !isDropdown(menu));

function menus() {
  return once('menus', () => {
    if (look.menu) {
      const found = all(look.menu);
      return found.some(holdsMenu) || found.some((one) => closest(one, LANDMARKS)) || found.length > 1 ? found : [];
    }
    const marked = all(LANDMARKS).filter((one) => !NOT_A_MENU.test(describedAs(one)));
    if (!marked.every(isDropdown)) return marked;
    const likely = '[role=tree], #menu, #nav, #navbar, #sidebar, .menu, .nav, .navbar, .sidebar, header, aside';
    return [...all(likely).filter((one) => one.querySelector(CLICKABLE) && !closest(one, 'main, article, table')), ...marked];
  });
}

const inMenu = (node) => menus().some((menu) => contains(menu, node));

// What surrounds the content of every page.
function surroundings() {
  return once('surroundings', () => {
    const bands = all('header, footer').filter((one) => !closest(one, `main, [role=main], article, section, ${DIALOGS}`));
    return new Set([...menus(), ...bands, ...all('nav, [role=navigation], [role=banner], [role=contentinfo]')]);
  });
}

const inSurroundings = oncePerNode((node) => Boolean(node) && (surroundings().has(node) || inSurroundings(parentOf(node))));

const openDialogs = () => all(DIALOGS).filter((one) => hasSize(one) && textOf(one));

function clickableAround(node, menu) {
  for (let at = parentOf(node); at && at !== menu; at = parentOf(at)) {
    if (at.matches(CLICKABLE)) return at;
    if (getComputedStyle(at).cursor === 'pointer' && getComputedStyle(parentOf(at)).cursor !== 'pointer') return at;
  }
  // A script can listen to any item, so one that holds no link is worth a click.
  const item = closest(node, 'li');
  if (item && contains(menu, item)) return [...item.children].some((child) => child.matches(CLICKABLE)) ? null : item;
  return menu.querySelector(CLICKABLE) ? null : parentOf(node);
}

// The visible items of the menu, in document order. An item is named, and clicked, by its first text.
probe.menuItems = () => {
  const items = new Map();
  for (const menu of new Set([...menus(), ...all('[role=menu]')])) {
    const shadows = roots().filter((root) => root.host && contains(menu, root.host));
    for (const node of [menu, ...shadows].flatMap((root) => [...textNodes(root)])) {
      const element = hasSize(parentOf(node)) && clickableAround(node, menu);
      if (element && !items.has(element) && !element.matches('a[href="#top"]')) items.set(element, node);
    }
    for (const icon of all('button, [role=button], [aria-expanded], summary', menu)) {
      if (!items.has(icon) && !textOf(icon) && hasSize(icon)) items.set(icon, icon);
    }
  }
  for (const opener of look.menu ? [] : all(OPENERS)) {
    const opensMenu = opener.matches(DROPDOWNS) || NAMES_A_MENU.test(`${describedAs(opener)} ${labelOf(opener)}`);
    if (opensMenu && !items.has(opener) && !inMenu(opener) && inSurroundings(opener) && hasSize(opener)) items.set(opener, opener);
  }
  for (const opener of look.menu || hasMenu() ? [] : all(DROPDOWNS)) {
    if (!items.has(opener) && hasSize(opener) && !closest(opener, 'tr, [role=row], article')) items.set(opener, opener);
  }
  const enabled = [...items].filter(([element]) => !closest(element, ':disabled, [aria-disabled=true]'));
  const inOrder = enabled.sort(([a], [b]) => (a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1));
  return inOrder.map(([element, node]) => ({
    ...describeControl(element),
    label: node === element ? labelOf(element) : tidy(node.data),
    handle: handle(node),
    folds: element.matches('[aria-expanded=false], [aria-haspopup]') || element.nextElementSibling?.checkVisibility() === false,
  }));
};

// A drop-down list in the menu whose options are addresses is a list of links.
probe.menuChoices = () =>
  menus()
    .flatMap((menu) => all('select', menu))
    .filter((select) => shown(select) && !PICKS_A_LANGUAGE.test(`${select.name} ${describedAs(select)}`))
    .flatMap((select) => [...select.options])
    .filter((option) => /^(\/|https?:|#\/)|\.(php|html?|aspx|jsp)\b/.test(option.value) && !option.disabled && !option.lang)
    .filter((option) => option.index > 0 || option.value !== '/') // "Go to…"
    .map((option) => ({ url: new URL(option.value, document.baseURI).href, label: tidy(option.text), menu: true }));

// A menu's toggle may remember its state in the browser. Exploring the menu must not change it for the walk.
probe.preferences = () => Object.fromEntries(Object.entries(localStorage).filter(([, value]) => value.length < 16));
probe.restorePreferences = (saved) => {
  for (const key of Object.keys(probe.preferences())) localStorage.removeItem(key);
  for (const [key, value] of Object.entries(saved)) if (localStorage.getItem(key) === null) localStorage.setItem(key, value);
};
