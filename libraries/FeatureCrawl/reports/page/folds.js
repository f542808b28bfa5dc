// Each step of the history remembers which folds were open and where the reader was, for Back and Reload.
const folds = every('details');
history.scrollRestoration = 'manual';

function rememberFolds() {
  const open = folds.flatMap((fold, number) => (fold.open ? [number] : []));
  history.replaceState({ open, top: scrollY, folds: folds.length }, '');
}

function restoreFolds({ open, top, folds: count }) {
  // Another run has replaced this report.
  if (count !== folds.length) return scrollToPlace();
  const wasOpen = new Set(open);
  folds.forEach((fold, number) => (fold.open = wasOpen.has(number)));
  scrollTo(0, top);
}

document.addEventListener('click', ({ target }) => {
  if (target.closest('a[href]')) rememberFolds();
  // The fold opens after its click.
  else if (target.closest('summary')) setTimeout(rememberFolds);
});
addEventListener('scrollend', rememberFolds);
