// The Browser library extension. It only hands over Playwright's objects; all else goes over the link.
const { commands, adopt, abandon } = require('./commands');
const { Link } = require('./link');

const links = new Map();

async function featurecrawlAttach(socketPath, options, page, browser) {
  if (!links.has(socketPath)) links.set(socketPath, new Link(socketPath, commands, abandon));
  return adopt(links.get(socketPath), options, page, browser);
}

exports.__esModule = true;
exports.featurecrawlAttach = featurecrawlAttach;
