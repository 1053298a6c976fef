const audio = document.querySelector("audio");
const stories = [...document.querySelectorAll("section")];
const links = [...document.querySelectorAll("nav a")];
const sentences = [...document.querySelectorAll(".words span")];
const startOf = (element) => Number(element.dataset.start);
// A seek may land a little before its target.
const current = (elements) => elements.findLastIndex((element) => startOf(element) <= audio.currentTime + 0.05);

function playFrom(element) {
  if (!element) return;
  audio.currentTime = startOf(element);
  audio.play();
}

function previousStory() {
  const index = current(stories);
  playFrom(stories[audio.currentTime - startOf(stories[index]) > 3 ? index : Math.max(0, index - 1)]);
}

function nextStory() {
  playFrom(stories[current(stories) + 1]);
}

function mark(elements, index) {
  const moved = !elements[index].hasAttribute("aria-current");
  elements.forEach((element, place) => (element.ariaCurrent = place === index ? "true" : null));
  return moved;
}

if (audio) {
  audio.addEventListener("timeupdate", () => {
    const sentence = current(sentences);
    mark(links, current(stories));
    if (mark(sentences, sentence)) sentences[sentence].scrollIntoView({ block: "nearest", behavior: "smooth" });
  });
  for (const sentence of sentences) sentence.onclick = () => getSelection().isCollapsed && playFrom(sentence);
  stories.forEach((story, index) => {
    story.querySelector("button").onclick = links[index].onclick = () => playFrom(story);
  });
  document.getElementById("previous").onclick = previousStory;
  document.getElementById("next").onclick = nextStory;
  document.getElementById("speed").onchange = (event) => (audio.playbackRate = Number(event.target.value));
  document.addEventListener("keydown", (event) => {
    if (event.target !== document.body || event.ctrlKey || event.metaKey || event.altKey) return;
    const toggle = () => (audio.paused ? audio.play() : audio.pause());
    const action = { " ": toggle, ArrowLeft: previousStory, ArrowRight: nextStory }[event.key];
    if (action) {
      event.preventDefault();
      action();
    }
  });
  // The skip buttons of headphones and lock screens.
  if ("mediaSession" in navigator) {
    navigator.mediaSession.metadata = new MediaMetadata({ title: document.title });
    navigator.mediaSession.setActionHandler("previoustrack", previousStory);
    navigator.mediaSession.setActionHandler("nexttrack", nextStory);
  }
}
