# Paradigm: Rating. People rate sentences on five labelled points.
# Is a question about a subject worse with "that" before the gap?
format: 1
slug: example-labelled-ratings
title: Rating questions
language: en
participants_per_list: 10

recruitment: {platform: link, completion_code: THANKS}

blocks:
  - {name: consent, consent: consent.md}
  - {name: instructions, page: instructions.md}
  - name: main
    task: likert
    options:
      text: "{sentence}"
      prompt: How acceptable is this?
      labels: [very bad, bad, in between, good, very good]   # exports have these, and the numbers 1 to 5
    items: items.csv
    fillers: fillers.csv
    checks: checks.csv   # `accept` holds the answers that pass, such as the range 1..2
    lists: {design: latin_square, item: item, factors: [gap, that]}

validation:
  - {rule: checks, min_accuracy: 1}
