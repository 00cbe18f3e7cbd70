// A key presses its button, follows its link or goes to its search box.
addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, select")) return;
  const key = event.key.toLowerCase();
  const control = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
  if (!control) return;
  event.preventDefault();
  if (control.matches("input")) control.select();
  else control.click();
});

// The second half of a double click would land on the page that the first half brought, so that page waits.
const DOUBLE_CLICK_MS = 500;
if (document.getElementById("notice")) {
  const buttons = document.querySelectorAll("form[method=post] button:enabled");
  for (const button of buttons) button.disabled = true;
  document.body.ariaBusy = "true";
  setTimeout(() => {
    for (const button of buttons) button.disabled = false;
    document.body.ariaBusy = null;
  }, DOUBLE_CLICK_MS);
}
