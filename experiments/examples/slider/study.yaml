# Paradigm: Slider. People set a mark on a line, with no starting mark.
# How sure does a speaker sound of a clause under "know" or "think", when asking a question?
format: 1
slug: example-slider
title: How sure is the speaker?
language: en
participants_per_list: 10

recruitment: {platform: link, completion_code: THANKS}

blocks:
  - {name: consent, consent: consent.md}
  - {name: instructions, page: instructions.md}
  - name: main
    task: slider
    options:
      text: "{sentence}"
      prompt: "Is the speaker sure that {clause}?"
      low: not at all sure
      high: completely sure
    items: items.csv
    checks: checks.csv   # `accept` takes ranges, such as 0..40
    lists: {design: latin_square, item: item, factors: [verb]}

validation:
  - {rule: checks, min_accuracy: 0.5}
