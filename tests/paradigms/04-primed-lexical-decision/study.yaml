# A brief prime, then word or nonword by F and J.
format: 1
slug: 04-primed-lexical-decision
title: Primed lexical decision
participants_per_list: 2
devices: [desktop]
blocks:
  - name: main
    items: items.csv
    fillers: nonwords.csv
    practice: practice.csv
    lists: {design: latin_square, factors: [relation]}
    trial:
      - {fixation: 100}
      - {show: {text: "{prime}"}, duration: "{soa}"}
      - task: forced_choice
        keys: [f, j]
        timeout: 30000
        options: {text: "{target}", prompt: Is this a word?, labels: [word, nonword], answer: lexicality}
      - {pause: 50}
