# Word by word, and then a rating.
format: 1
slug: 01-read-and-rate
title: Read and rate
participants_per_list: 2
blocks:
  - name: main
    items: items.csv
    lists: {design: latin_square, factors: [ellipsis]}
    trial:
      - {name: read, task: self_paced, options: {text: "{sentence}"}}
      - {name: rating, task: likert, options: {prompt: "How natural was that sentence?"}}
