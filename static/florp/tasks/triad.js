// Three words, of which one is the odd one out.

export default (step, ui) => ui.ask((reply) => [ui.prompt(step, "triad_prompt"), ui.choices(step, reply)]);
