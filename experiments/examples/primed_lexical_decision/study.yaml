# Paradigm: Primed lexical decision. A brief prime, then word or nonword by the keys F and J.
# Is a word recognised sooner after a related one?
format: 1
slug: example-priming
title: Word or not?
language: en
participants_per_list: 10
devices: [desktop]   # the answers are timed, and given by key

recruitment: {platform: link, completion_code: THANKS}

blocks:
  - {name: consent, consent: consent.md}
  - {name: instructions, page: instructions.md}
  - name: main
    trial:
      - {fixation: 500}
      - {show: {text: "{prime}"}, duration: 200}
      - {pause: 50}
      - task: forced_choice
        options: {text: "{target}", labels: [nonword, word], answer: answer}
        keys: [f, j]
        timeout: 3000
    items: items.csv
    fillers: fillers.csv   # the nonwords, which are on every list
    practice: practice.csv
    lists: {design: latin_square, item: item, factors: [relatedness]}
