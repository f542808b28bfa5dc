// Adds tabs, a dialog and paging to the page.
addEventListener('DOMContentLoaded', () => {
  const panel = element('p', {}, 'About Summary');
  const tabs = ['Summary', 'History', 'Costs', 'Notes'].map((name, index) =>
    element('button', { role: 'tab', ariaSelected: !index, onclick: ({ target }) => choose(target) }, name));
  async function choose(tab) {
    for (const other of tabs) other.ariaSelected = other === tab;
    await (await fetch(`/api/tab/${tab.textContent}`)).json();
    panel.textContent = `About ${tab.textContent}`;
  }
  const note = element('p', {}, 'Anyone with the link may look.');
  const dialog = element('dialog', {}, note, element('button', { onclick: () => fetch('/api/link') }, 'Check link'));
  const turn = () => document.querySelector('tbody').append(document.querySelector('tbody tr'));
  document.querySelector('main').append(
    element('div', { role: 'tablist' }, ...tabs),
    panel,
    element('p', {}, element('button', { onclick: () => dialog.showModal() }, 'Share'), element('button', { onclick: turn }, 'Next')),
    dialog,
  );
});
