// One of several texts, perhaps to fill a blank in a passage.

export default (step, ui) => {
  const fallback = /_{3}/.test(step.text ?? "") ? "blank_prompt" : "choice_prompt";
  return ui.ask((reply) => [ui.stimulus(step), ui.prompt(step, fallback), ui.choices(step, reply)]);
};
