# A 2x2 Latin square: does a long object make "pick the box up" worse than "pick up the box"?
format: 1
slug: example-ratings
title: Rating English sentences
language: en
participants_per_list: 6

# For Prolific: {platform: prolific, completion_code: YOURCODE}
recruitment: {platform: link, completion_code: THANKS}

blocks:
  - {name: consent, consent: consent.md}
  - {name: instructions, page: instructions.md}
  - name: main
    task: likert
    options:
      text: "{sentence}"   # {sentence} takes the cell of that column
      prompt: How natural does this sound?
      points: 7
      low: very odd
      high: fully natural
    items: items.csv
    fillers: fillers.csv     # on every list
    checks: checks.csv       # mixed in unmarked; `accept` holds the answers that pass
    practice: practice.csv
    lists: {design: latin_square, item: item, factors: [particle, object]}
    order: {max_run: 2, fillers_first: 1}

# Whoever fails a rule gives their place back.
validation:
  - {rule: checks, min_accuracy: 1}
