// Sends each form as JSON. `data-header` names the header of its token, and `data-source` where that is read.
function tokenOf(form) {
  const [store, name] = document.body.dataset.source.split(' ');
  if (store === 'meta') return document.querySelector(`meta[name="${name}"]`).content;
  if (store === 'cookie') return decodeURIComponent(document.cookie.match(`${name}=([^;]*)`)[1]);
  return form.querySelector('[data-token]')?.value;
}

function valueOf(field) {
  if (field.type === 'checkbox') return field.checked;
  const plain = (text) => (/^\d+$/.test(text) ? Number(text) : text);
  return field.multiple ? [...field.selectedOptions].map((option) => plain(option.value)) : plain(field.value);
}

document.addEventListener('submit', async (event) => {
  const form = event.target;
  if (!form.dataset.to) return;
  event.preventDefault();
  const fields = [...form.querySelectorAll('[name]:not([data-token])')];
  const headers = { 'content-type': 'application/json' };
  if (document.body.dataset.header) headers[document.body.dataset.header] = tokenOf(form);
  if (form.dataset.operation) headers['x-operation'] = form.dataset.operation;
  const body = JSON.stringify(Object.fromEntries(fields.map((field) => [field.name, valueOf(field)])));
  const answer = await (await fetch(form.dataset.to, { method: 'POST', headers, body })).json();
  if (answer.next) location.assign(answer.next);
});
