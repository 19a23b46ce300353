# Rate a 2 x 4 design, with a pause between trials.
format: 1
slug: 10-two-by-four
title: Two by four
participants_per_list: 2
blocks:
  - name: main
    items: items.csv
    lists: {design: latin_square, factors: [verb, attractor]}
    trial:
      - {task: likert, options: {text: "{sentence}"}}
      - {pause: 50}
