// Lends an embedded picture to the other entries that show it, and enlarges one that is clicked.
const enlarged = document.getElementById('enlarged');
const sources = new Map(every('.picture img[src]').map((image) => [image.dataset.file, image.src]));
for (const image of every('.picture img:not([src])')) Object.assign(image, { loading: 'lazy', src: sources.get(image.dataset.file) });

document.addEventListener('click', ({ target }) => {
  const image = target.closest('.picture')?.firstElementChild;
  if (image) {
    enlarged.append(image.cloneNode());
    enlarged.showModal();
  } else if (target === enlarged || target.matches('#enlarged img')) enlarged.close();
});
enlarged.addEventListener('close', () => enlarged.querySelector('img').remove());
