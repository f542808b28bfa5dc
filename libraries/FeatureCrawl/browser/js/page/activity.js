// Runs first in the page's own world, and knows what the page is still busy with. `timerLimit` is in ms.
const KEY = Symbol.for('featurecrawl');
if (globalThis[KEY]) return;

const { setTimeout, clearTimeout, requestAnimationFrame, requestIdleCallback } = globalThis;
const now = performance.now.bind(performance);
// A timer that keeps setting itself again is a poll or a clock once it has used up this much time.
const REPEAT_BUDGET_MS = 600;
// Drawing that goes on for this long with nothing else happening is an animation.
const DRAWING_BUDGET_MS = 1000;
const SCROLL_STEPS = 20;
// A timer this short is a debounce or the end of a transition. A longer one may be a deadline for real work.
const HURRIED_MS = 500;
// One that looks at the clock sets itself again, and so does a poll. They then take their time.
const MOST_HURRIES = 2;
// A script that asks for more frames than this in a row is an animation.
const MOST_FRAMES = 3;

const timers = new Map(); // the id of each that is waited for → {due, code, early}
const standIns = new Map(); // a hurried timer's id → that of the timer that fires for it
const spent = new Map();
const hurries = new Map();
const askedFrames = new Set();
const fallout = [];
let framesInARow = 0;
let tasks = 0;
let drawn = 0;
let lastEvent = now();
let failing = 0;
const heard = new Set(); // the kinds of event that some script listens for

const wrap = (owner, name, apply) => {
  if (owner?.[name]) owner[name] = new Proxy(owner[name], { apply });
};

function track(schedule, self, [callback, delay, ...rest]) {
  const wait = Number(delay) || 0;
  if (typeof callback !== 'function' || wait > timerLimit) return Reflect.apply(schedule, self, [callback, delay, ...rest]);
  const code = Function.prototype.toString.call(callback).slice(0, 300);
  const kind = `${wait} ${code}`;
  const before = spent.get(kind) ?? 0;
  const due = now() + wait;
  function fire(...args) {
    standIns.delete(id);
    if (timers.delete(id)) {
      spent.set(kind, before + Math.max(wait - Math.max(0, due - now()), 4));
      lastEvent = now();
    }
    return Reflect.apply(callback, this, args);
  }
  const id = Reflect.apply(schedule, self, [fire, delay, ...rest]);
  const early = schedule === setTimeout && wait <= HURRIED_MS && (() => setTimeout(fire, 0, ...rest));
  if (before < REPEAT_BUDGET_MS) timers.set(id, { due, code, early });
  return id;
}

// Fires the next timer now, in a page that has nothing else to do.
function hurryTimer() {
  const [id, { code, early }] = [...timers].reduce((first, other) => (other[1].due < first[1].due ? other : first));
  const count = hurries.get(code) ?? 0;
  if (!early || standIns.size || count >= MOST_HURRIES) return;
  hurries.set(code, count + 1);
  clearTimeout(id);
  standIns.set(id, early());
}

for (const name of ['setTimeout', 'setInterval']) wrap(globalThis, name, track);
for (const name of ['clearTimeout', 'clearInterval']) {
  wrap(globalThis, name, (clear, self, args) => {
    timers.delete(args[0]);
    clearTimeout(standIns.get(args[0]));
    standIns.delete(args[0]);
    return Reflect.apply(clear, self, args);
  });
}

wrap(globalThis, 'requestAnimationFrame', (ask, self, [callback]) => {
  function fire(...args) {
    askedFrames.delete(id);
    return Reflect.apply(callback, this, args);
  }
  const id = Reflect.apply(ask, self, [typeof callback === 'function' ? fire : callback]);
  askedFrames.add(id);
  return id;
});
wrap(globalThis, 'cancelAnimationFrame', (cancel, self, args) => {
  askedFrames.delete(args[0]);
  return Reflect.apply(cancel, self, args);
});

// What a user sets off is news, however often the same timers have run before.
for (const kind of ['pointerdown', 'keydown']) addEventListener(kind, () => [spent, hurries].forEach((one) => one.clear()), true);

// A task counts until it ends, but no longer than a timer would.
function task() {
  tasks += 1;
  let ended = false;
  const end = () => {
    if (ended) return;
    ended = true;
    tasks -= 1;
    lastEvent = now();
    clearTimeout(limit);
  };
  const limit = setTimeout(end, timerLimit);
  return end;
}

function trackUntil(owner, name, events) {
  wrap(owner, name, (start, self, args) => {
    const started = Reflect.apply(start, self, args);
    const end = task();
    for (const event of events) started.addEventListener(event, end);
    return started;
  });
}
trackUntil(globalThis.IDBFactory?.prototype, 'open', ['success', 'error', 'blocked']);
trackUntil(globalThis.IDBDatabase?.prototype, 'transaction', ['complete', 'abort']);

// An error raised just as a request fails is that failure's fallout, not a fault of its own.
function fail() {
  failing += 1;
  setTimeout(() => setTimeout(() => (failing -= 1)));
}
// A script that looks at a failed answer's status has reckoned with it.
const handled = new Set();
function watchStatus(prototype, names, urlOf) {
  const status = Object.getOwnPropertyDescriptor(prototype, 'status').get;
  for (const name of names) {
    const descriptor = Object.getOwnPropertyDescriptor(prototype, name);
    wrap(descriptor, 'get', (get, self) => {
      if (Reflect.apply(status, self, []) >= 400) handled.add(urlOf(self));
      return Reflect.apply(get, self, []);
    });
    Object.defineProperty(prototype, name, descriptor);
  }
  return (answer) => Reflect.apply(status, answer, []);
}
const statusOfFetch = watchStatus(Response.prototype, ['status', 'ok'], (response) => response.url);
const statusOfCall = watchStatus(XMLHttpRequest.prototype, ['status'], (call) => call.responseURL);

wrap(globalThis, 'fetch', async (fetch, self, args) => {
  let response;
  try {
    return (response = await Reflect.apply(fetch, self, args));
  } finally {
    if (!response || statusOfFetch(response) >= 400) fail();
  }
});
for (const name of ['json', 'text', 'arrayBuffer', 'blob']) {
  wrap(Response.prototype, name, async (read, self, args) => {
    const end = task();
    let body;
    try {
      return (body = await Reflect.apply(read, self, args));
    } finally {
      end();
      if (statusOfFetch(self) >= 400 || body?.ok === false || body?.error || body?.errors?.length) fail();
    }
  });
}
wrap(XMLHttpRequest.prototype, 'send', (send, self, args) => {
  const failed = () => self.readyState === 4 && (statusOfCall(self) === 0 || statusOfCall(self) >= 400);
  self.addEventListener('readystatechange', () => failed() && fail(), true);
  try {
    return Reflect.apply(send, self, args);
  } finally {
    if (failed()) fail(); // A synchronous request that gets no answer throws, and sends no event.
  }
});
// The browser names a thrown object that is no native error by its class, not by its message.
function note(what) {
  if (!failing) return;
  fallout.push(typeof what === 'object' ? String(what?.message ?? '') : String(what));
  if (what && typeof what === 'object') fallout.push(what.constructor?.name ?? 'Object');
}
addEventListener('error', (event) => note(event.error ?? event.message));
addEventListener('unhandledrejection', (event) => note(event.reason));

const changes = new MutationObserver(() => (drawn += 1));
const EVERYTHING = { subtree: true, childList: true, characterData: true, attributes: true };
changes.observe(document, EVERYTHING);
wrap(Element.prototype, 'attachShadow', (attach, self, args) => {
  const root = Reflect.apply(attach, self, args);
  changes.observe(root, EVERYTHING);
  return root;
});
wrap(IntersectionObserver.prototype, 'observe', (observe, self, args) => {
  heard.add('scroll');
  return Reflect.apply(observe, self, args);
});
wrap(EventTarget.prototype, 'addEventListener', (listen, self, args) => {
  heard.add(args[0]);
  return Reflect.apply(listen, self, args);
});

// After the next frame's observers have run. A tab in the background draws no frames, and a sandbox runs no timers.
const frame = () =>
  new Promise((resolve) => {
    if (matchMedia('(scripting: none)').matches) return resolve();
    const limit = setTimeout(resolve, 100);
    requestAnimationFrame(() => {
      clearTimeout(limit);
      requestIdleCallback(resolve, { timeout: 100 });
    });
  });

function frames() {
  const found = [];
  for (let index = 0; index < window.length; index += 1) {
    try {
      if (window[index][KEY]) found.push(window[index][KEY]);
    } catch {
      // another origin's frame
    }
  }
  return found;
}

const moving = () =>
  document.getAnimations().filter((one) => one.playState === 'running' && one.effect?.getComputedTiming().endTime <= 1000 &&
    /opacity|transform|height|width|left|right|visibility|^$/.test(one.transitionProperty ?? ''));

function scrollers() {
  const tall = (element) => element.scrollHeight > element.clientHeight + 50 && element.clientHeight > 100;
  const inner = [...document.querySelectorAll('body, body *')].filter(
    (element) => tall(element) && /auto|scroll/.test(getComputedStyle(element).overflowY),
  );
  return [...new Set([document.scrollingElement, ...inner])].filter((element) => element && tall(element)).slice(0, 5);
}

const activity = {
  waiting: () => document.readyState === 'loading' || timers.size + tasks > 0 || frames().some((one) => one.waiting()),
  drawn: () => frames().reduce((sum, one) => sum + one.drawn(), drawn),
  aftermath: () => ({ fallout, handled: [...handled] }),

  // Whether anything in the page could react to one of these kinds of event.
  listens: (kinds) =>
    kinds.some((kind) => heard.has(kind) || [window, document, ...document.querySelectorAll('*')].some((one) => one[`on${kind}`])) ||
    frames().some((one) => one.listens(kinds)),

  // Whether a whole frame passed with nothing to wait for and nothing drawn. With `hurry`, transitions end at once,
  // and so does a short timer that was all that the last frame waited for. It is asked only while no request is open.
  async calm(hurry) {
    if (hurry) moving().forEach((one) => one.playbackRate && one.finish());
    const onlyTimers = timers.size && !tasks && document.readyState !== 'loading' && !frames().some((one) => one.waiting());
    if (hurry && onlyTimers && activity.stillAt === activity.drawn()) hurryTimer();
    const before = activity.drawn();
    const waited = activity.waiting();
    await frame();
    activity.stillAt = before;
    framesInARow = askedFrames.size ? framesInARow + 1 : 0;
    if (waited || activity.waiting() || (framesInARow && framesInARow <= MOST_FRAMES)) return false;
    const since = Math.max(lastEvent, activity.askedSince ??= now());
    const quiet = (before === activity.drawn() && !moving().length) || now() - since > DRAWING_BUDGET_MS;
    if (quiet) activity.askedSince = undefined;
    return quiet;
  },

  // Shows every part of the page once, if anything in it can tell. Gives whether it scrolled.
  async scrollThrough() {
    const lazy = activity.listens(['scroll', 'scrollend']) || document.querySelector('iframe[loading=lazy]');
    const all = lazy ? scrollers() : [];
    for (const element of all) {
      const { scrollTop: start, scrollHeight: height, clientHeight } = element;
      const step = Math.max(clientHeight * 0.9, height / SCROLL_STEPS);
      for (let top = step; top - step < height - clientHeight; top += step) {
        element.scrollTo({ top, behavior: 'instant' });
        await frame();
      }
      element.scrollTo({ top: start, behavior: 'instant' });
    }
    return all.length > 0;
  },
};
Object.defineProperty(globalThis, KEY, { value: activity });
