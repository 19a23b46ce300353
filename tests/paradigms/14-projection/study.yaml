# Rate certainty on a slider, with bold and italics. Names and contents are drawn for each person.
format: 1
slug: 14-projection
title: Projection
participants_per_list: 2
blocks:
  - name: main
    items: items.csv
    lists: {factors: [verb]}
    markup: true
    draw: {speaker: names.csv, holder: names.csv, content: contents.csv}
    task: slider
    options:
      text: "<b>{speaker}</b> asks: <i>“{question}”</i>"
      prompt: "Is {speaker} certain that {content}? Guess what {speaker.pronoun} thinks."
      low: "no"
      high: "yes"
