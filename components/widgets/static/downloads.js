// A download goes straight to the server, and could overtake a correction that was just typed. So beside a record's
// or a demo's boxes it asks the page first, which saves them and then answers. See extract/results.py.
const GRID_DELAY = 300;
const PATIENCE = 60_000;

function saveBeforeDownloads() {
  document.addEventListener("click", (event) => {
    const link = event.target.closest("[class*='st-key-downloads'] a");
    if (!link || !document.querySelector("[class*='st-key-fields-'], .st-key-demo-runs")) return;
    event.preventDefault();
    if (event.detail > 1) return;
    const request = String(Date.now());
    // A grid reports its last edit a moment after it is left.
    setTimeout(() => window.toolglassPressed("download", request), GRID_DELAY);
    const waiting = setInterval(() => {
      const answer = document.querySelector(`[data-request="${request}"]`);
      if (answer || Date.now() - request > PATIENCE) clearInterval(waiting);
      if (answer?.dataset.saved === "yes") {
        Object.assign(document.createElement("a"), { href: link.href, download: "" }).click();
      }
    }, 50);
  }, true);
}
