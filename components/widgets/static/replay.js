// Starts the player (toolglass/review/templates/player.js) whenever Streamlit has drawn its markup.
let root, stop;

export default function () {
  const follow = () => {
    const drawn = document.querySelector(".pl-player");
    if (drawn === root) return;
    stop?.();
    root = drawn;
    stop = root && startPlayer(root, closePlayer);
  };
  const observer = new MutationObserver(follow);
  observer.observe(document.body, { childList: true, subtree: true });
  follow();
  return () => {
    observer.disconnect();
    stop?.();
    root = stop = undefined;
  };
}

// Goes back to the page that opened the player. If there is none, as in a new tab, it goes to Replay's first screen.
function closePlayer() {
  const page = (address) => address.split("#")[0];
  const earlier = window.navigation?.entries().slice(0, navigation.currentEntry.index);
  const opener = earlier?.findLast(({ url }) => page(url) !== page(location.href));
  if (opener) {
    navigation.traverseTo(opener.key);
  } else if (!earlier && history.length > 1) {
    history.back();
  } else {
    history.replaceState(history.state, "", page(location.href));
    window.toolglassPressed("close-player", "");
  }
}
