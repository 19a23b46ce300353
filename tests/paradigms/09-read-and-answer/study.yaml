# Word by word in one place, and then sometimes a question, answered by F and J.
format: 1
slug: 09-read-and-answer
title: Read and answer
participants_per_list: 2
blocks:
  - name: main
    items: items.csv
    lists: {design: latin_square, factors: [verb_type]}
    trial:
      - {fixation: 100}
      - {name: read, task: self_paced, options: {text: "{sentence}", window: in_place}}
      - name: check
        when: query
        task: forced_choice
        keys: [f, j]
        options: {text: "{query}", labels: [Yes, No], answer: truth, counterbalance: false}
