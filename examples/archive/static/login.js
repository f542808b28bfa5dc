import { guarded, post } from "./core.js";

async function logIn(event) {
  event.preventDefault();
  await post("login", Object.fromEntries(new FormData(event.target)));
  const next = new URL(new URLSearchParams(location.search).get("next") ?? "/", location.origin);
  location.assign(next.origin === location.origin ? next.href : "/");
}

document.getElementById("login").addEventListener("submit", guarded(logIn));
