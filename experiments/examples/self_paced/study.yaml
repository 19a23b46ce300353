# Paradigm: Self-paced reading. People read word by word, and then answer a question.
# Is "who the nurse thanked" read more slowly than "who thanked the nurse"?
format: 1
slug: example-self-paced
title: Reading word by word
language: en
participants_per_list: 10

recruitment: {platform: link, completion_code: THANKS}

blocks:
  - {name: consent, consent: consent.md}
  - {name: instructions, page: instructions.md}
  - name: main
    trial:
      - {task: self_paced, options: {text: "{sentence}"}}   # [verb: thanked] names a region
      - name: check
        when: question
        task: forced_choice
        options: {text: "{question}", labels: [Yes, No], answer: answer, counterbalance: false}
        keys: [f, j]
    items: items.csv
    fillers: fillers.csv
    practice: practice.csv
    lists: {design: latin_square, item: item, factors: [clause]}
