// Copies an answer when its Copy button is clicked. The text is in the button, percent-encoded.
window.toolglassCopies ??= (document.addEventListener("click", async (event) => {
  const button = event.target.closest(".tg-copy");
  if (!button) return;
  const text = decodeURIComponent(button.dataset.text);
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(text);
  } else {
    // Browsers offer the clipboard only on HTTPS and on this computer.
    const box = document.body.appendChild(Object.assign(document.createElement("textarea"), { value: text }));
    box.select();
    document.execCommand("copy");
    box.remove();
  }
  button.lastChild.textContent = "Copied";
  setTimeout(() => (button.lastChild.textContent = "Copy"), 1500);
}), true);
