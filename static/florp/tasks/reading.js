// A sentence to read.

export default (step, ui) =>
  ui.ask((reply) => [
    ui.stimulus(step),
    ui.prompt(step, "reading_prompt"),
    ui.proceed("continue", (_, event) => reply(true, event), step.keys?.[0]),
  ]);
