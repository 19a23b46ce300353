# Type a reply of several lines. The alternatives in the text are shuffled.
format: 1
slug: 18-free-production
title: Free production
participants_per_list: 2
blocks:
  - name: main
    items: items.csv
    shuffle: [[near, same, other]]
    task: text
    options:
      context: "{story} Today you have only {near}, {same} and {other}."
      text: "Someone asks: “Do you have {wanted}?”"
      prompt: What do you reply?
      long: true
      min_length: 10
