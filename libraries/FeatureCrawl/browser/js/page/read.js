// All that the checks need of a page, in one call.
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
    typed: all('input, textarea').filter((one) => one.type !== 'password').map((one) => one.value.toWellFormed()).filter(Boolean),
    links: links(),
    rows: rows(),
    texts: texts(),
  };
};
