# Pick one of several pictures.
format: 1
slug: 05-picture-choice
title: Picture choice
participants_per_list: 2
blocks:
  - name: main
    items: items.csv
    lists: {design: latin_square, factors: [word]}
    task: forced_choice
    options: {text: "{sentence}", choices: [same, different, neither], pictures: true}
