// The Browser library extension. It only hands over Playwright's objects; all else goes over the link.
const { commands, adopt, abandon } = require('./commands');
const { Link } = require('./link');

const links = new Map();

async function featurecrawlAttach(line, options, page, browser) {
  if (!links.has(line.secret)) links.set(line.secret, new Link(line, commands, abandon));
  return adopt(links.get(line.secret), options, page, browser);
}

exports.__esModule = true;
exports.featurecrawlAttach = featurecrawlAttach;
