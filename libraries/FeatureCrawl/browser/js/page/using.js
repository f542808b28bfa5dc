// The parts of a gesture that must happen inside the page.

probe.choose = (number, index) => {
  const select = elementOf(number);
  if (!select?.options[index]) return false;
  select.selectedIndex = index;
  for (const kind of ['input', 'change']) select.dispatchEvent(new Event(kind, { bubbles: true }));
  return true;
};

// Sends the form of a field. Gives the button to click instead, where there is no form.
probe.send = (number) => {
  const field = elementOf(number)?.control ?? elementOf(number);
  if (field?.form) return void HTMLFormElement.prototype.requestSubmit.call(field.form, submitterOf(field));
  return field && submitterOf(field) ? handle(submitterOf(field)) : null;
};

probe.dropTarget = (number) => {
  const dragged = elementOf(number);
  const target =
    all('*').find((one) => hears(one, /drop/) && !hears(one, /submit|change/) && !contains(one, dragged) && hasSize(one)) ??
    dragged?.nextElementSibling;
  return target ? handle(target) : null;
};

probe.scrollToEnd = (number) => {
  const box = elementOf(number);
  const before = box?.scrollTop;
  box?.scrollTo({ top: box.scrollHeight, behavior: 'instant' });
  return Boolean(box) && box.scrollTop !== before;
};
