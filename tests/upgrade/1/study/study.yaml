format: 1
slug: frozen
title: A little of everything
language: en
participants_per_list: 2
abandon_after: 3000000000
recruitment: {platform: prolific, completion_code: C1FROZEN}
blocks:
  - {name: consent, consent: consent.md}
  - name: about
    questions:
      - {name: native, text: "Is English your first language?", choices: [Yes, No], accept: [Yes]}
      - {name: comment, text: "Anything else?", type: text, required: false}
  - name: ratings
    task: likert
    options: {text: "{sentence}", points: 5, low: odd, high: fine}
    items: items.csv
    checks: checks.csv
    follow_up: {task: forced_choice, options: {text: "{query}", labels: [Yes, No], answer: truth}}
    lists: {design: latin_square, item: item, factors: [voice]}
    order: {break_every: 2}
  - name: words
    task: triad
    items: {generate: triads, words: [walk, run, swim, fly]}
    lists: {design: split, count: 2}
validation:
  - {rule: checks, min_accuracy: 1}
analyses:
  - {analysis: agreement, name: percent, measure: percent, where: {block: words}}
