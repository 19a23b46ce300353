# Paradigm: Maze. People read by choosing each next word from two. A language model can supply the wrong ones.
# Is "who the nurse thanked" read more slowly than "who thanked the nurse"?
format: 1
slug: example-maze
title: Finding the sentence
language: en
participants_per_list: 10

recruitment: {platform: link, completion_code: THANKS}

blocks:
  - {name: consent, consent: consent.md}
  - {name: instructions, page: instructions.md}
  - name: main
    task: maze
    options: {text: "{sentence}"}   # `florp distractors` fills the column distractors where it is empty
    items: items.csv
    fillers: fillers.csv
    practice: practice.csv
    lists: {design: latin_square, item: item, factors: [clause]}
