// Time as the display counts it. Code that follows an awaited frame still changes what that frame paints.

const MOST_SAMPLES = 21;

const intervals = [];
let latest = -Infinity;

/** Resolves to the next frame's time. */
export function nextFrame() {
  return new Promise((resolve) =>
    requestAnimationFrame((time) => {
      if (time > latest && time - latest < 100) intervals.push(time - latest);
      if (intervals.length > MOST_SAMPLES) intervals.shift();
      latest = time;
      resolve(time);
    }),
  );
}

/** The length of a frame on this display. A longer one than at 60 Hz means that most frames are dropped. */
function frameMs() {
  const median = [...intervals].sort((one, other) => one - other)[intervals.length >> 1];
  return Math.min(median ?? Infinity, 1000 / 60);
}

/** Resolves to the time of the first frame for which isDue(time) holds, or never once isCancelled(). */
async function frameWhen(isDue, isCancelled) {
  for (;;) {
    const time = await nextFrame();
    if (isCancelled()) return new Promise(() => {});
    if (isDue(time)) return time;
  }
}

/** The frame that replaces a display: the whole number of frames after its onset that is nearest to `ms`. */
export function afterFrames(onset, ms, isCancelled) {
  const frames = (time) => Math.round(time / frameMs());
  return frameWhen((time) => frames(time - onset) >= Math.max(1, frames(ms)), isCancelled);
}

/** The first frame after a deadline. Unlike a timer, it waits while the page is hidden. */
export function afterDeadline(onset, ms, isCancelled) {
  return frameWhen((time) => time - onset >= ms, isCancelled);
}
