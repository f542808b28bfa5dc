// Filters the findings by persona, check and text.
(() => {
  const [persona, check, text] = ["persona", "check", "text"].map((name) => document.getElementById(`filter-${name}`));
  if (!text) return;
  const total = document.querySelectorAll(".finding").length;

  function apply() {
    const wanted = text.value.trim().toLowerCase();
    let shown = 0;
    for (const group of document.querySelectorAll(".group")) {
      const detail = group.querySelector(".detail").textContent;
      const before = shown;
      for (const finding of group.querySelectorAll(".finding")) {
        finding.hidden = !(
          (!persona.value || finding.dataset.persona === persona.value) &&
          (!check.value || finding.dataset.check === check.value) &&
          `${detail} ${finding.textContent}`.toLowerCase().includes(wanted)
        );
        if (!finding.hidden) shown += 1;
      }
      group.hidden = shown === before;
      const many = group.querySelector(".many");
      if (many) many.open = Boolean(persona.value || check.value || wanted);
    }
    document.getElementById("shown").textContent = `${shown} of ${total} shown`;
  }

  for (const control of [persona, check, text]) control.addEventListener("input", apply);
  apply();
})();
