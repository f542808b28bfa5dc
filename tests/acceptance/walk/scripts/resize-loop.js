const heading = document.querySelector('h1');
let rounds = 0;
new ResizeObserver(() => {
  if (rounds++ < 3) heading.style.height = `${50 + rounds}px`;
}).observe(heading);
addEventListener('error', (event) => setTimeout(() => { throw new Error(event.message); }), { once: true });
