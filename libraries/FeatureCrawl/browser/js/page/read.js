// All that the checks need of a page, in one call.
const valuesOf = (selector) => all(selector).map((field) => field.value.toWellFormed()).filter(Boolean);

probe.read = () => {
  for (const [name, selector] of Object.entries(look)) {
    try {
      if (typeof selector === 'string' && selector) document.querySelector(selector);
    } catch {
      return { badSelector: name };
    }
  }
  return {
    url: addressOfThePage(),
    title: tidy(document.title),
    blank: isBlank(),
    emptyMain: hasEmptyMain(),
    loading: isLoading(),
    spinner: spinner(),
    notices: notices(),
    headline: headline(),
    hasMenu: hasMenu(),
    hasTable: all('table, [role=grid], [role=table]').some((one) => shown(one) && !inSurroundings(one)),
    hasPager: hasPager(),
    editable: all(INPUTS).some((one) => shown(one) && takesInput(one) && !inSurroundings(one)),
    dialog: openDialogs().map(textOf).join(' ').slice(0, 500),
    refusal: signal(look.refusal),
    errorPanel: signal(look.errorPanel),
    loggedIn: look.loggedIn ? all(look.loggedIn).length > 0 : null,
    loginShape: loginShape(),
    frames: all('iframe, frame').filter(hasSize).map((one) => one.src.split(/[?#;]/)[0]),
    typed: valuesOf('input:not([type=password i], [type=hidden i]), textarea'),
    hiddenValues: valuesOf('input[type=hidden i]'),
    links: links(),
    rows: rows(),
    texts: texts(),
  };
};
