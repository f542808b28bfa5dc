// The scripts that run inside pages and workers, put together from the files in page/.
const fs = require('node:fs');
const path = require('node:path');

const read = (name) => fs.readFileSync(path.join(__dirname, 'page', `${name}.js`), 'utf8');

const workerGuard = `(function guardWorker() {${read('worker')}\n})();`;

// The page's own world: what it is busy with, and the workers that it starts from a blob.
const mainWorld = (settings) =>
  `((timerLimit) => {${read('activity')}\n${read('listeners')}\n})(${Number(settings.timerMs)});${settings.guarded ? workerGuard : ''}`;

// An isolated world, which the page can neither see nor break, and its content security policy does not bind.
const PROBE = ['dom', 'navigation', 'links', 'content', 'trouble', 'forms', 'parts', 'posture', 'naming', 'pressable', 'controls', 'using', 'fields', 'markup', 'read', 'cover'];
const parts = PROBE.map(read).join('\n');
const probe = (words) => `((WORDS) => { const probe = (globalThis.featurecrawl = {});\n${parts}\n})(${JSON.stringify(words)});`;

// Wrapped in a function, axe is compiled once for each renderer and set up only where it is called.
const axe = (file) => `globalThis.loadAxe = function () {${fs.readFileSync(file, 'utf8')}\n};`;

function seed(origin, items) {
  if (location.origin === origin) for (const [key, value] of Object.entries(items)) sessionStorage.setItem(key, value);
}
const seedSession = (...args) => `(${seed})(...${JSON.stringify(args)});`;

module.exports = { seedSession, workerGuard, mainWorld, probe, axe };
