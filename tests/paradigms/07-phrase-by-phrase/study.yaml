# Phrase by phrase, and then a question.
format: 1
slug: 07-phrase-by-phrase
title: Phrase by phrase
participants_per_list: 2
blocks:
  - name: main
    items: items.csv
    markup: true
    lists: {design: latin_square, factors: [aspect]}
    trial:
      - {name: read, task: self_paced, options: {text: "{sentence}"}}
      - {name: check, task: forced_choice, options: {text: "{query}", labels: [Yes, No], answer: truth}}
