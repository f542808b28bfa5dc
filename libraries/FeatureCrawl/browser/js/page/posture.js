// Accessibility, keyboard and narrow screens.
const USABLE_PX = 24;
const MOST_BROKEN = 100;
const MOST_UNDECIDED = 5;
const TOGGLES = 'button, summary, a, label, select, [role=button], [aria-expanded], [aria-controls], [onclick], [class*=burger], [class*=toggle]';
const NAMES_A_TOGGLE = /menu|menü|nav|burger|toggle|drawer|sidebar|☰|≡/i;

let menuBefore = [];

function onScreen(element) {
  if (!hasSize(element) || !element.checkVisibility({ opacityProperty: true })) return false;
  const box = element.getBoundingClientRect();
  if (box.right <= 0 || box.left >= document.documentElement.scrollWidth) return false;
  for (let at = parentOf(element); at; at = parentOf(at)) {
    if ((at.clientHeight < 2 || at.clientWidth < 2) && /hidden|clip/.test(getComputedStyle(at).overflow)) return false;
  }
  return true;
}

const showsItems = (menu) =>
  all('a[href]', menu).some(onScreen) || [...textNodes(menu)].some((node) => onScreen(parentOf(node)) && !isToggle(closest(node, TOGGLES)));

function isToggle(element) {
  if (!element || (element.matches('a') && destination(element) && !NAMES_A_TOGGLE.test(labelOf(element)))) return false;
  const controls = (element.getAttribute('aria-controls') ?? '').split(' ').map((id) => document.getElementById(id));
  const opensMenu = controls.some((one) => one && menuBefore.some((menu) => contains(one, menu) || contains(menu, one)));
  const iconInBand = inSurroundings(element) && (element.matches('[aria-expanded], summary, select') || !textOf(element));
  return opensMenu || iconInBand || NAMES_A_TOGGLE.test(`${describedAs(element)} ${labelOf(element)} ${element.title}`);
}

function isUsable(element) {
  const { width, height } = element.getBoundingClientRect();
  // A line of text is a usable target although it is lower than an icon has to be.
  return onScreen(element) && width >= USABLE_PX && (height >= USABLE_PX || (height >= 16 && width >= 40));
}

function setUpAxe() {
  loadAxe.call(globalThis);
  const imageRoles = axe.utils.getStandards().htmlElms.img.variant.nonEmptyAlt.allowedRoles;
  axe.configure({
    // As axe-core 4.12 rates them, with which budgets were banked.
    rules: [{ id: 'meta-viewport', impact: 'moderate' }, { id: 'landmark-complementary-is-top-level', enabled: false }],
    // As 4.10.3 has them, so that 4.10.2 agrees with it.
    standards: {
      ariaRoles: { tabpanel: { type: 'structure' } },
      htmlElms: { img: { variant: { nonEmptyAlt: { allowedRoles: [...imageRoles, 'math'] } } } },
    },
  });
}

// Only the rules that can reach the threshold are run.
probe.accessibility = async (impacts, onlyNew = false) => {
  const context = onlyNew ? appeared().filter((one) => one.ownerDocument === document) : document;
  if (onlyNew && !context.length) return { violations: [], incomplete: [], rules: [] };
  menuBefore = menus().filter(showsItems);
  if (!onlyNew) document.activeElement?.blur();
  // axe yields after each rule, and a sandboxed document runs no timers.
  if (matchMedia('(scripting: none)').matches) globalThis.setTimeout = (next, ms) => void (ms || Promise.resolve().then(next));
  if (!globalThis.axe) setUpAxe();
  const reaches = (rule) => rule.enabled !== false && !rule.tags.includes('experimental') && (!rule.impact || impacts.includes(rule.impact));
  const values = axe._audit.rules.filter(reaches).map((rule) => rule.id);
  const options = { runOnly: { type: 'rule', values }, resultTypes: ['violations', 'incomplete'], iframes: false, preload: false, selectors: false, elementRef: true };
  const { violations, incomplete } = await axe.run(context, options);
  const described = (results, most) => results.filter(({ impact }) => impacts.includes(impact)).map((one) => describeResult(one, most));
  return { violations: described(violations, MOST_BROKEN), incomplete: described(incomplete, MOST_UNDECIDED), rules: values };
};

function describeResult({ id, help, helpUrl, nodes }, most) {
  const elements = nodes.slice(0, most).map(({ element, html, failureSummary, any, all, none }) => ({
    selector: describeElement(element),
    html: (html ?? '').toWellFormed(),
    fix: (failureSummary ?? [...any, ...all, ...none].map(({ message }) => message).join('\n')).toWellFormed(),
    handle: handle(element),
  }));
  return { rule: id, help, helpUrl, count: nodes.length, elements };
}

const describeElement = (element) =>
  element ? element.localName + (element.id ? `#${element.id}` : [...element.classList].slice(0, 2).map((name) => `.${name}`).join('')) : '';

probe.focusLeftBody = () => ![null, document.body, document.documentElement].includes(document.activeElement);

probe.size = () => ({ width: innerWidth, height: innerHeight });

probe.phoneFit = () => {
  const { scrollWidth, clientWidth } = document.documentElement;
  const overflow = scrollWidth > clientWidth + 1 ? scrollWidth : 0;
  const widest = overflow && all('body *').find((one) => Math.abs(one.getBoundingClientRect().right + scrollX - overflow) < 2);
  const reachable = () => [...menuBefore, ...menus()].some(showsItems) || all(TOGGLES).some((one) => isUsable(one) && isToggle(one));
  return { overflow, element: describeElement(widest), menuLost: menuBefore.length > 0 && !reachable() };
};
