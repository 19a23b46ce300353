// A sentence to read, and perhaps a question about which word was in it.

export default (step, ui, note) =>
  ui.askThenRecall(step, note, null, (reply) => [
    ui.stimulus(step),
    ui.prompt(step, "reading_prompt"),
    ui.proceed("continue", (_, event) => reply(true, event), step.keys?.[0]),
  ]);
