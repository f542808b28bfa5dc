const main = document.querySelector('main');
main.insertAdjacentHTML('beforeend', '<div style="height:3000px"></div><p id="comments">Comments</p>');
new IntersectionObserver(([entry]) => entry.isIntersecting && fetch('/api/crash')).observe(document.getElementById('comments'));
