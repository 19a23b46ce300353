# Is a preposition harder to guess in its abstract use than in its spatial one?
format: 1
slug: example-choices
title: The missing preposition
language: en
participants_per_list: 10
recruitment: {platform: link, completion_code: THANKS}

blocks:
  - {name: consent, consent: consent.md}
  - name: about you
    questions:
      - {name: first language, text: "Is English your first language?", choices: [Yes, No]}
      - {name: age, text: "How old are you?", type: number, whole: true, min: 18, max: 120, required: false}
  - {name: instructions, page: instructions.md}
  - name: main
    task: forced_choice
    options:
      text: "{sentence}"           # ___ is the blank
      choices: [expected, other]   # columns; they change places from trial to trial
      answer: expected             # leave this out where no choice is right
    items: items.csv
    lists: {design: latin_square, item: item, factors: [use]}
