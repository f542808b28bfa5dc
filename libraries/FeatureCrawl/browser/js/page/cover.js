// Covering the keys that a page shows while its picture is taken. Python says which texts hold one.
let coverable = null;
let covers = [];

function drawnTexts() {
  const nodes = roots().flatMap((root) => [...textNodes(root)]).filter((node) => shown(parentOf(node)));
  const texts = nodes.map((node) => [parentOf(node), node.data]);
  // A short text may be the label of the next, or its first half.
  const joined = nodes.slice(1).flatMap((node, at) => {
    const [before, text] = [tidy(nodes[at].data), tidy(node.data)];
    if (/\s/.test(text)) return [];
    const label = before.match(/[A-Za-z_-]+(?=\W*$)/)?.[0] ?? '';
    const holder = parentOf(parentOf(node));
    const halves = holder?.textContent.length < 200 ? [[holder, holder.innerText ?? '']] : [];
    return [[parentOf(node), `${label}: ${text}`], ...halves];
  });
  return [...texts, ...joined];
}

function typedTexts() {
  const fields = all('input:not([type=password]), textarea').filter(shown);
  return fields.flatMap((field) => [[field, field.value], [field, `${field.name || field.id}: ${field.value}`]]);
}

probe.textsToCover = () => {
  const found = [...drawnTexts(), ...typedTexts()];
  coverable = found.map(([element]) => element);
  return found.map(([, text]) => text.toWellFormed());
};

// What another origin's frame shows cannot be read, so it is covered whole.
probe.cover = (numbers) => {
  if (!coverable) return false;
  const unread = all('iframe, frame').filter((frame) => !frame.contentDocument);
  const grey = { filter: 'contrast(0)', backgroundColor: '#000', color: 'transparent' };
  covers = [...numbers.map((number) => coverable[number]), ...unread].map((element) => element.animate([grey, grey], { fill: 'forwards' }));
  return true;
};

probe.uncover = () => {
  for (const cover of covers) cover.cancel();
  [coverable, covers] = [null, []];
};
