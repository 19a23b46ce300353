// A mark on a line. It uses the line that a long rating scale has.

export const needs = ["tasks/likert"];

export default (step, ui, note) =>
  ui.ask((reply) => {
    const { track, ends } = ui.arrived["tasks/likert"];
    const line = track(step, ui, note);
    const labels = ends(step, ui, step.number ? [step.min, step.max] : []);
    return [ui.stimulus(step), ui.prompt(step), line.node, labels, line.confirm(reply)];
  });
