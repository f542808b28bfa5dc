// Filters the access grid, moves through it by the arrow keys, and shows the proof of the cell that the address names.
const grid = document.querySelector('.grid');
const proof = document.getElementById('proof');
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

if (grid) {
  const rows = [...grid.tBodies[0].rows];
  const headers = [...grid.tHead.rows[0].cells];
  let tabStop = null;

  const stopAt = (button) => {
    if (tabStop) tabStop.tabIndex = -1;
    if ((tabStop = button)) tabStop.tabIndex = 0;
  };

  const showProof = (asked) => {
    const row = rows.find((each) => each.dataset.row === asked.get('row'));
    const column = headers.findIndex((each) => each.dataset.persona === asked.get('user'));
    const button = row?.cells[column]?.querySelector('button');
    if (!button) return proof.close();
    proof.querySelector('h2').textContent = `${headers[column].textContent} at ${row.cells[0].firstChild.data.trim()}: ${button.textContent}`;
    proof.lastElementChild.replaceChildren(button.nextElementSibling.content.cloneNode(true));
    if (proof.open) return;
    button.focus();
    proof.showModal();
  };

  painters.unshift((asked) => {
    for (const row of rows) {
      row.hidden = !hasWords(`${row.dataset.row} ${row.cells[0].textContent}`, asked.get('route')) || (asked.has('problems') && !('problem' in row.dataset));
    }
    const shown = rows.filter((row) => !row.hidden);
    document.getElementById('rows-shown').textContent = `${shown.length} of ${rows.length} addresses shown.`;
    if (!tabStop || tabStop.closest('tr').hidden) stopAt(shown[0]?.querySelector('button'));
    showProof(asked);
  });

  proof.addEventListener('close', () => !proof.open && currentView().asked.has('row') && go('access', {}));
  grid.addEventListener('focusin', ({ target }) => stopAt(target));
  grid.addEventListener('click', ({ target }) => {
    const cell = target.closest('td:has(button)');
    if (cell) go('access', { row: cell.parentElement.dataset.row, user: headers[cell.cellIndex].dataset.persona });
  });
  grid.addEventListener('keydown', (event) => {
    if (!ARROWS[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    const [down, right] = ARROWS[event.key];
    const shown = rows.filter((row) => !row.hidden);
    const start = event.target.closest('td');
    let [row, column] = [shown.indexOf(start.parentElement) + down, start.cellIndex + right];
    while (shown[row]?.cells[column] && !shown[row].cells[column].querySelector('button')) [row, column] = [row + down, column + right];
    shown[row]?.cells[column]?.querySelector('button').focus();
  });
}
