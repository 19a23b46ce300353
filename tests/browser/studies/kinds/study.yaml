slug: kinds
title: Every kind of trial
participants_per_list: 200
blocks:
  - name: hebrew
    task: forced_choice
    language: he
    options: {text: "{text}", choices: [first, second], counterbalance: false}
    items: hebrew.csv
  - name: markup
    markup: false
    task: likert
    options: {text: "{text}", context: "{context}", points: 11, low: "<i>low</i>", high: high}
    items: markup.csv
    follow_up: {task: forced_choice, options: {text: "{question}", labels: ["2", "1", "0"]}}
  - name: slider
    task: likert
    options: {text: "{text}", points: 101, prompt: "How likely is rain?", low: impossible, high: certain}
    items: slider.csv
  - name: alphabet
    task: forced_choice
    options:
      text: "{text}"
      labels: [ant, bee, cat, doe, eel, fox, gnu, hen, ibis, jay, kiwi, lynx, mole, newt, owl, pig, quail,
               rat, seal, toad, urchin, vole, wren, xerus, yak, zebu]
    items: slider.csv
  - name: triads
    task: triad
    items: triads.csv
    order: {break_every: 1}
