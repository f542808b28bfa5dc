// The Browser library extension. It only hands over Playwright's objects; all else goes over the link.
const { commands, adopt, abandon } = require('./commands');
const { Link } = require('./link');

// On a large machine V8 lets its heap grow to four times what is in use before it collects.
require('node:v8').setFlagsFromString('--heap-growing-percent=30 --semi-space-growth-factor=1');

const links = new Map();

async function featurecrawlAttach(line, options, page, browser) {
  if (!links.has(line.secret)) links.set(line.secret, new Link(line, commands, abandon));
  return adopt(links.get(line.secret), options, page, browser);
}

exports.__esModule = true;
exports.featurecrawlAttach = featurecrawlAttach;
