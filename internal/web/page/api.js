// A saved file holds the answers that a server would give.
const savedText = document.getElementById("saved")?.textContent;
export const saved = savedText && JSON.parse(savedText);

export class SignedOut extends Error {}

// call returns the answer to a request, or null if there is no such thing.
export async function call(path, method = "GET", secret = localStorage.getItem("key")) {
  const response = await fetch(`api/${path}`, { method, headers: { Authorization: `Bearer ${secret}` } });
  if (response.status === 401) throw new SignedOut();
  if (response.status === 404) return null;
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export const load = async (path) => (saved ? (saved[path] ?? null) : call(path));

// signIn takes a ticket, a token, or the URL that holds one. The browser keeps only the page's key.
export async function signIn(text) {
  const inURL = /^sc:.*;token=([^;]*)/.exec(text);
  const { key } = await call("login", "POST", inURL ? decodeURIComponent(inURL[1]) : text);
  localStorage.setItem("key", key);
}
