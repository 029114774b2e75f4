// Suggests organisations under the search box. The form works without it.
const input = document.querySelector("[data-suggest]");
const list = Object.assign(document.createElement("ul"), { id: "suggestions", className: "suggestions", hidden: true });
let chosen = -1;
let waiting;
let request;

list.setAttribute("role", "listbox");
list.setAttribute("aria-label", "Suggestions");
input.after(list);
input.autocomplete = "off";
for (const [name, value] of [["role", "combobox"], ["aria-autocomplete", "list"], ["aria-controls", list.id]]) {
  input.setAttribute(name, value);
}
show([]);

function option(body, number) {
  const item = Object.assign(document.createElement("li"), { id: `suggestion-${number}` });
  item.setAttribute("role", "option");
  item.append(body.name, Object.assign(document.createElement("small"), { textContent: body.description }));
  // Before the box loses focus, which closes the list.
  item.addEventListener("mousedown", (event) => event.preventDefault());
  item.addEventListener("click", () => location.assign(`/orgid/${encodeURIComponent(body.id)}`));
  return item;
}

function show(bodies) {
  list.replaceChildren(...bodies.map(option));
  list.hidden = !bodies.length;
  input.setAttribute("aria-expanded", String(!list.hidden));
  choose(-1);
}

function choose(number) {
  chosen = number;
  [...list.children].forEach((item, index) => item.setAttribute("aria-selected", String(index === number)));
  input.setAttribute("aria-activedescendant", list.children[number]?.id ?? "");
}

function cancel() {
  clearTimeout(waiting);
  request?.abort();
}

async function suggest() {
  request = new AbortController();
  const query = new URLSearchParams({ prefix: input.value });
  try {
    const reply = await fetch(`${input.dataset.suggest}?${query}`, { signal: request.signal });
    show(reply.ok ? (await reply.json()).result : []);
  } catch (error) {
    if (error.name !== "AbortError") show([]);
  }
}

input.addEventListener("input", () => {
  cancel();
  // What was highlighted answered the text as it was.
  choose(-1);
  if (input.value.trim().length < 2) show([]);
  else waiting = setTimeout(suggest, 120);
});

input.addEventListener("blur", () => {
  cancel();
  show([]);
});

input.addEventListener("keydown", (event) => {
  const count = list.children.length;
  if (event.key === "ArrowDown" && count) choose((chosen + 1) % count);
  else if (event.key === "ArrowUp" && count) choose((Math.max(chosen, 0) + count - 1) % count);
  else if (event.key === "Enter" && chosen >= 0) list.children[chosen].click();
  else if (event.key === "Escape" && count) show([]);
  else return;
  event.preventDefault();
});
