// What on a page may be a sign of trouble, and where it stands. The checks decide whether it is one.
const APOLOGY = wordsOf('apologises');
const TRY_AGAIN = wordsOf('try_again');
const CODE_TALK = /Traceback|Exception|Error\b|SQLSTATE|Stack trace|HTTP Status|on line|\.(?:php|rb|java|cs|go|[cm]?js|py)\b/;
const NO_VALUE = /undefined|NaN|\[object |Invalid Date|\{\{|\$\{|<%|\{%/;
const STILL_LOADING = wordsOf('loading', `^${SIGNS}`, `(?:${SIGNS}|.{0,30}(?:…|\\.\\.\\.))$`);
const WRITTEN = 'article, blockquote, q, [role=article], [role=log], [role=feed], [contenteditable=true], option, ' +
  '[class*=markdown i], [class*=markup i], [class*=comment i], .prose, [class*=CodeMirror], .cm-editor, .monaco-editor';
const CODE = 'pre, code, samp, kbd, tt, var';
const ALERTS = '[role=alert], [role=alertdialog], [aria-live=assertive]';
const ALARMING = '[class*=error i], [class*=danger i], [class*=negative i], [id*=error i]';
const SPINNERS = '[aria-busy=true], [role=progressbar], progress, [class*=spinner i], [class*=skeleton i], [class*=loader i], [class*=loading i]';
const MOST_NOTICES = 60;

// In a list's row, a record's field or a link. A table that lays out the page, or a cell as wide as its table, is neither.
function inData(element) {
  const cell = closest(element, 'td, [role=cell], [role=gridcell]');
  const laysOut = cell?.querySelector('table, h1, h2, nav') || cell?.closest('table')?.querySelector('table, h1, nav');
  if (cell && cell.parentElement.children.length > 1 && !laysOut) return true;
  const item = closest(element, 'dd, li, [role=listitem], a[href]');
  if (!item || closest(item, ALERTS) || item.matches('[role=status], [class*=toast i]')) return false;
  // A list of one message.
  return !(item.matches('li:only-child') && item.matches(ALARMING));
}

// In one of several like boxes, such as the cards of a list.
function inCard(element) {
  for (let at = element, depth = 0; at && depth < 4; at = parentOf(at), depth += 1) {
    const like = (other) => other?.tagName === at.tagName && other.classList[0] === at.classList[0];
    if (at.classList[0] && (like(at.previousElementSibling) || like(at.nextElementSibling))) return true;
  }
  return false;
}

function blockOf(node) {
  let at = parentOf(node);
  while (parentOf(at) && /^(inline|contents)$/.test(getComputedStyle(at).display)) at = parentOf(at);
  return at;
}

const isSeen = (element) => hasSize(element) && element.checkVisibility({ opacityProperty: true }) && element.getBoundingClientRect().right > 0;

function describeNotice(element, text, block = element) {
  const box = parentOf(block) ?? block;
  const alarming = closest(element, ALARMING);
  return {
    text: text.slice(0, 500),
    block: (block.innerText ?? '').slice(0, 4000).toWellFormed(),
    handle: handle(element),
    written: Boolean(closest(element, WRITTEN)),
    code: Boolean(closest(element, CODE)),
    data: inData(element),
    card: inCard(element),
    heading: Boolean(closest(element, 'h1, h2, h3, h4, h5, h6, summary, dt, th, label, button')),
    alert: Boolean(closest(element, ALERTS)),
    alarming: Boolean(alarming) && textOf(alarming).length < 400,
    retry: textOf(box).length < 300 && TRY_AGAIN.test(textOf(box)),
    typed: element.matches('input'),
  };
}

function notices() {
  const found = [];
  for (const sign of [APOLOGY, CODE_TALK, NO_VALUE]) {
    const nodes = allTexts().filter((node) => sign.test(node.data) && isSeen(parentOf(node))).slice(0, MOST_NOTICES);
    for (const node of nodes) {
      // A framework draws a sentence as several texts.
      const whole = parentOf(node).childElementCount ? node.data : parentOf(node).textContent;
      found.push(describeNotice(parentOf(node), tidy(whole), blockOf(node)));
    }
  }
  const fields = all(TYPED).filter((one) => one.matches('input') && NO_VALUE.test(one.value) && isSeen(one));
  return [...found, ...fields.map((one) => describeNotice(one, tidy(one.value)))];
}

function spins(element) {
  if (element.matches('[aria-busy=true]')) return true;
  if (element.matches('[aria-valuenow], [aria-valuetext], [value]') || /\d/.test(textOf(element))) return false;
  const animations = element.getAnimations({ subtree: true });
  const turns = animations.some((one) => one.playState === 'running' && one.effect.getComputedTiming().endTime === Infinity);
  // A bar that is filled to a width shows an amount.
  if (element.matches('[role=progressbar], progress')) return turns || ![element, ...element.children].some((one) => /%/.test(one.style.width));
  if (turns) return textOf(element).length < 40;
  // It may be a picture that moves.
  const { backgroundImage, borderTopWidth } = getComputedStyle(element);
  const painted = backgroundImage !== 'none' || parseFloat(borderTopWidth) > 0 || element.matches('img, :has(> img, animateTransform)');
  return painted && element.matches('.spinner, .skeleton, .loader') && !textOf(element) && !element.matches('input, :has(input)');
}

// After more than a screen of content and before none, it loads more as it comes into view.
function endsList(element) {
  const drawn = contentTexts().filter((node) => shown(parentOf(node)));
  const follows = (node) => element.compareDocumentPosition(node) === Node.DOCUMENT_POSITION_FOLLOWING;
  const top = (one) => one.getBoundingClientRect().top;
  return drawn.length > 0 && top(element) - top(parentOf(drawn[0])) > innerHeight * 0.8 && !drawn.some(follows);
}

// What says that the page is loading. In a row it says so of a record, such as a job that runs.
function spinner() {
  const said = allTexts().filter((node) => STILL_LOADING.test(node.data.trim())).map(parentOf);
  const named = (one) => STILL_LOADING.test(one.getAttribute('aria-label') ?? one.alt);
  said.push(...all('[role=status][aria-label], img[alt]').filter((one) => named(one) && !textOf(one)));
  const found = [...said.filter((one) => !closest(one, 'h1, th, dt, label, legend, [role=tab]')), ...all(SPINNERS).filter((one) => isSeen(one) && spins(one))]
    .find((one) => isSeen(one) && !inSurroundings(one) && !inData(one) && !closest(one, `${WRITTEN}, ${CODE}`) && !endsList(one));
  return found ? { text: labelOf(found).slice(0, 60), handle: handle(found) } : null;
}

probe.spinner = spinner;

const headline = () => tidy(all('h1').concat(all('h2')).filter((one) => shown(one) && !inSurroundings(one))[0]?.innerText).slice(0, 200);
