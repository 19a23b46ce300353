# Paradigm: Cloze. People type the word for a gap, which gives cloze probabilities.
# Does the verb make its object predictable?
format: 1
slug: example-gaps
title: Filling gaps
language: en
participants_per_list: 10

recruitment: {platform: link, completion_code: THANKS}

blocks:
  - {name: consent, consent: consent.md}
  - {name: instructions, page: instructions.md}
  - name: main
    task: text
    options:
      text: "{sentence}"   # ___ marks the gap
      prompt: Which word goes in the gap?
    items: items.csv
    lists: {design: latin_square, item: item, factors: [verb]}
