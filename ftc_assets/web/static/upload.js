// Shows how an upload is getting on, and keeps the chosen file after a mistake. The form works without it.
const form = document.querySelector("[data-upload]");
const button = form.querySelector("button");
const status = form.querySelector("[role=status]");
const fault = form.querySelector("[role=alert]");
const bar = form.querySelector("progress");

function say(line, text) {
  line.textContent = text;
  line.hidden = !text;
}

async function showProgress() {
  const { rows, done } = await (await fetch(`/match/progress/${form.elements.ticket.value}`)).json();
  if (!rows || bar.hidden) return;
  bar.value = done / rows;
  say(status, `Looked up ${done.toLocaleString("en-GB")} of ${rows.toLocaleString("en-GB")} rows…`);
}

async function upload() {
  const reply = await fetch(form.action, { method: "POST", body: new FormData(form) });
  if (!reply.ok) {
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    throw new Error((page.querySelector("[role=alert]") ?? page.querySelector("main p") ?? page.body).textContent);
  }
  const download = reply.headers.get("Content-Disposition").match(/filename="(.*)"/)[1];
  const href = URL.createObjectURL(await reply.blob());
  Object.assign(document.createElement("a"), { href, download }).click();
  return `Saved as ${download}. ${reply.headers.get("X-Match-Summary")}`;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  // A disabled button would lose the keyboard's focus.
  if (button.ariaDisabled) return;
  button.ariaDisabled = "true";
  bar.hidden = false;
  bar.removeAttribute("value");
  say(fault, "");
  say(status, "Reading the file…");
  const asking = setInterval(() => showProgress().catch(() => {}), 700);
  try {
    say(status, await upload());
  } catch (error) {
    say(status, "");
    say(fault, error.message);
  } finally {
    clearInterval(asking);
    bar.hidden = true;
    button.ariaDisabled = null;
  }
});
