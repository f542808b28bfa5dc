// Finding a login form, and what the page keeps of a session.
const LOGS_IN = wordsOf('logs_in');
const GOES_ON = wordsOf('goes_on');
const SOME_OTHER_WAY = wordsOf('some_other_way');
const BY_PASSWORD = wordsOf('by_password');
const BY_A_PROVIDER = wordsOf('by_a_provider');
const AGREES = wordsOf('agrees', '^');
// Parts of a field's name in the markup.
const NAMES_A_USER = /user|login|e-?mail|account|ident|benutzer|usuario/i;
const NAMES_A_CODE = /one-time-code|otp|2fa|mfa|code|token/i;

const naming = (field) => `${field.name} ${field.id} ${field.type} ${field.autocomplete} ${field.placeholder} ${field.labels?.[0]?.textContent}`;

function loginFields() {
  const usable = all('input').filter((one) => hasSize(one) && !one.disabled && !one.readOnly);
  const password = usable.find((one) => one.type === 'password');
  const plain = usable.filter((one) => /^(text|email|tel|number)$/.test(one.type) && !/search|^q /i.test(naming(one)));
  const beside = password ? plain.filter((one) => one.form === password.form) : plain;
  const before = (one) => usable.indexOf(one) < usable.indexOf(password);
  const named = beside.filter((one) => NAMES_A_USER.test(naming(one)));
  const username = password ? (named.findLast(before) ?? beside.findLast(before)) : (named[0] ?? (plain.length === 1 ? plain[0] : null));
  const code = beside.find((one) => NAMES_A_CODE.test(naming(one)) && (!password || one !== username));
  const takesDigits = beside.find((one) => one !== (password && username) && (one.inputMode === 'numeric' || [1, 6, 8].includes(one.maxLength)));
  return { usable, password, code: code ?? takesDigits, username: username === code ? null : username };
}

function submitFor(field) {
  for (let area = field?.form ?? field; area; area = parentOf(area)) {
    const buttons = all('button, input[type=submit], input[type=image], [role=button]', area).filter(
      (one) => hasSize(one) && (!SOME_OTHER_WAY.test(labelOf(one)) || BY_PASSWORD.test(labelOf(one))),
    );
    const submits = buttons.filter((one) => one.form && one.form === field.form && /submit|image/.test(one.type));
    const best = (found) => found.find((one) => LOGS_IN.test(labelOf(one))) ?? found.find((one) => GOES_ON.test(labelOf(one)));
    const button = best(submits) ?? submits[0] ?? best(buttons);
    if (button || area === field.form) return button;
  }
  return null;
}

probe.loginForm = () => {
  const { username, password, code } = loginFields();
  const opens = (label) => label.length < 30 && (BY_PASSWORD.test(label) || (LOGS_IN.test(label) && !SOME_OTHER_WAY.test(label)));
  const controls = all('a, button, input[type=submit], input[type=button], [role=button]').filter(hasSize);
  const field = password ?? code ?? username;
  // "Sign in with Acme" is taken only where it is the one way in.
  const providers = controls.filter((one) => labelOf(one).length < 50 && (LOGS_IN.test(labelOf(one)) || BY_A_PROVIDER.test(labelOf(one))));
  const opener = controls.find((one) => opens(labelOf(one))) ?? (!field && providers.length === 1 ? providers[0] : null);
  const consent = field ? null : controls.find((one) => one.tagName !== 'A' && AGREES.test(labelOf(one)));
  const found = { username, password, totp: code, submit: submitFor(field), opener, consent };
  const handles = Object.entries(found).map(([name, element]) => [name, element ? handle(element) : null]);
  const goesOn = Boolean(found.submit) && [LOGS_IN, GOES_ON].some((words) => words.test(labelOf(found.submit)));
  return { ...Object.fromEntries(handles), goesOn, openerLabel: opener ? labelOf(opener) : '', url: location.href };
};

// What a login's page says, its alerts first, and the label of a field for which the browser would not send the form.
probe.loginTexts = () => {
  const marked = all('[role=alert], [aria-live], [class*=error i], [id*=error i], [class*=alert i], [class*=invalid i]');
  const alerts = marked.filter((one) => hasSize(one) && !one.querySelector('input')).map(textOf);
  const lines = roots().flatMap((root) => (root.body ? [root.body] : [...root.children].filter(shown)))
    .flatMap((part) => (part.innerText ?? '').split('\n')).map(tidy);
  const { password } = loginFields();
  const lacking = password?.value && !password.form?.noValidate && [...(password.form?.elements ?? [])].find((one) => one.willValidate && !one.validity.valid);
  return {
    alerts: alerts.filter(Boolean),
    lines: lines.filter(Boolean).slice(0, 500),
    lacking: lacking ? tidy(lacking.labels?.[0]?.textContent) || lacking.ariaLabel || lacking.name || lacking.type : '',
  };
};

// The names of a login form's fields and its button's label: equal where the same form shows again.
function loginShape() {
  const { usable, username, password } = loginFields();
  const first = password ?? username;
  if (!first) return '';
  const fields = usable.filter((one) => one.form === first.form && one.type !== 'checkbox');
  // A login box may stand beside any number of other forms.
  if ((password?.form ? fields : usable).length > 12) return '';
  const button = submitFor(first);
  return `${fields.map((one) => `${one.type}:${one.name || one.placeholder}`).join(' ')} ${button ? labelOf(button) : ''}`;
}

// Whatever could be a way to log out, shown or not.
probe.exits = () =>
  all('a, button, input[type=submit], [role=menuitem], [role=button]')
    .filter((one) => labelOf(one).length < 40)
    .slice(0, 2000)
    .map((one) => ({ ...describeControl(one), handle: handle(one), shown: hasSize(one) }));

probe.storage = () => ({
  local: { ...localStorage },
  session: { ...sessionStorage },
  page: Object.fromEntries(
    all('meta[name], input[type=hidden][name]')
      .filter((one) => /csrf|xsrf|token|nonce/i.test(one.name))
      .map((one) => [one.name, one.content ?? one.value]),
  ),
});

probe.forgetStorage = async () => {
  localStorage.clear();
  sessionStorage.clear();
  for (const { name } of await indexedDB.databases()) indexedDB.deleteDatabase(name);
};
