// What a screen of a trial is: its kind, the keys that apply to it, and a line that sums it up.

export const KINDS = {
  fixation: "Fixation",
  pause: "Pause",
  shown: "Something shown",
  question: "Question",
  questions: "Several questions",
};
export const MEDIA = { picture: "picture", audio: "sound", video: "video" };
const MARKS = { fixation: "fixation", pause: "pause", questions: "questions", task: "question" };

export const asList = (value) => [value ?? []].flat();
export const screensOf = (block) => (Array.isArray(block?.trial) ? block.trial : []);
export const kindOfScreen = (screen) =>
  MARKS[Object.keys(MARKS).find((key) => screen?.[key] != null)] ?? "shown";
export const questionsOn = (screen) => (screen?.task ? [screen] : asList(screen?.questions));
/** The column that a text such as "{soa}" names, if it is nothing else. */
export const columnIn = (text) => /^\{([^{}]+)\}$/.exec(String(text ?? "").trim())?.[1].trim();

/** The keys whose controls a screen gets, in order. Any key with a value stays, so that it can be cleared. */
export function keysFor(screen) {
  const kind = kindOfScreen(screen);
  const { show, duration, required } = screen ?? {};
  const isPlayed = show?.audio || show?.video;
  const isStill = !isPlayed && (show?.text || show?.picture);
  const [isOne, asks] = [kind === "question", kind.startsWith("question")];
  const isRequired = isOne && !/^(false|no|off|0)$/i.test(required);
  const waitsForKey = kind === "shown" && duration == null;
  const applies = {
    fixation: kind === "fixation",
    pause: kind === "pause",
    show: kind === "shown" || asks,
    duration: isStill,
    respond: asks && (isPlayed || duration != null),
    task: isOne,
    options: isOne,
    questions: kind === "questions",
    keys: isRequired || waitsForKey,
    timeout: asks || waitsForKey,
    feedback: isRequired,
    when: true,
    name: kind !== "questions",
    required: isOne,
  };
  return Object.keys(applies).filter((key) => applies[key] || screen?.[key] != null);
}

const time = (value) => (columnIn(value) ? `the time in ${columnIn(value)}` : `${parseFloat(value) || 0} ms`);

/** `taskLabel` gives a task's name in forms. */
export function summaryOf(screen, taskLabel) {
  const { fixation, pause, show, duration, keys, timeout, when, respond, feedback } = screen ?? {};
  const shown = [
    show?.text && `“${show.text}”`,
    ...Object.entries(MEDIA).map(([key, noun]) => show?.[key] && `the ${noun} ${show[key]}`),
  ].filter(Boolean);
  const asked = questionsOn(screen).map((each) => {
    const words = each?.options?.text ?? each?.options?.prompt;
    return taskLabel(each?.task) + (words && screen.task ? ` “${words}”` : "");
  });
  const parts = [
    fixation != null && `A cross for ${time(fixation)}`,
    pause != null && `A blank screen for ${time(pause)}`,
    shown.length > 0 && `Shows ${shown.join(" and ")}${duration ? ` for ${time(duration)}` : ""}`,
    (respond === "after_playback" ? "then " : "") + asked.join(", "),
    asList(keys).length > 0 &&
      `key${asList(keys).length > 1 ? "s" : ""} ${asList(keys).join(", ").toUpperCase()}`,
    timeout && `within ${time(timeout)}`,
    /^(true|yes|on|1)$/i.test(feedback) && "with feedback",
    asList(when).length > 0 && `only where ${asList(when).join(" or ")} is filled`,
  ];
  return parts.filter(Boolean).join(" · ") || "Nothing yet";
}
