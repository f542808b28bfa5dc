// Filters the findings, and opens the one that the address names.
const findings = every('.finding');
const listed = (text) => text.split('\n');

function isWanted({ dataset }, asked) {
  const [persona, check] = [asked.get('persona'), asked.get('check')];
  return (
    (!persona || listed(dataset.personas).includes(persona)) &&
    (!check || dataset.check === check) &&
    (!asked.get('red') || dataset.status === 'red') &&
    hasWords(dataset.words, asked.get('text'))
  );
}

painters.push((asked) => {
  if (!findings.length) return;
  const id = asked.get('id');
  const sameId = findings.filter((each) => listed(each.dataset.id).includes(id));
  // A link from another run's report may name a detail that has changed.
  const sameDetail = sameId.filter((each) => each.dataset.detail === asked.get('detail'));
  const named = sameDetail.length ? sameDetail : sameId;
  for (const each of findings) {
    each.hidden = !named.includes(each) && !isWanted(each, asked);
    each.classList.toggle('named', named.includes(each));
  }
  for (const holder of every('#findings :is(.group, .kind)')) holder.hidden = !holder.querySelector('.finding:not([hidden])');
  const shown = findings.filter((each) => !each.hidden).length;
  for (const many of every('#findings .many')) many.open = shown < findings.length || named.some((each) => many.contains(each));
  const missing = id && !named.length ? `This run has no finding ${id}. ` : '';
  const causes = every('#findings .kind:not(#posture) .group');
  const rules = every('#posture .group');
  const counts = [[causes, 'causes'], [rules, 'page quality rules']].filter(([groups]) => groups.length);
  const said = counts.map(([groups, noun]) => `${groups.filter((group) => !group.hidden).length} of ${groups.length} ${noun}`);
  document.getElementById('shown').textContent = `${missing}${said.join(' and ')} shown`;
  for (const each of named) each.open = true;
  if (named.length) {
    const group = named[0].closest('.group');
    const isNearItsHeadline = named[0].getBoundingClientRect().top - group.getBoundingClientRect().top < innerHeight / 2;
    (isNearItsHeadline ? group : named[0]).scrollIntoView();
    named[0].firstElementChild.focus();
  } else if (id) document.getElementById('findings').scrollIntoView();
});
