# A maze, in the short form.
format: 1
slug: 08-maze
title: Maze
participants_per_list: 2
blocks:
  - name: main
    items: items.csv
    lists: {design: latin_square, factors: [clause]}
    task: maze
    options: {text: "{sentence}", distractors: "{distractors}"}
