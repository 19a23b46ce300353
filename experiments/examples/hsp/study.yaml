# How well can a verb be guessed from its syntax alone, and how much do the words around it add?
# `florp materials` makes a study like this one from a corpus.
format: 1
slug: example-hsp
title: Guess the missing word
language: en
participants_per_list: 10
recruitment: {platform: link, completion_code: THANKS}

blocks:
  - {name: consent, consent: consent.md}
  - {name: instructions, page: instructions.md}
  - name: main
    task: hsp
    options:
      text: "{sentence}"            # ___ is where the box stands
      placeholder: "{placeholder}"  # what the empty box shows
      answer: true_word             # never sent to the browser
      memory: memory_options        # words separated by |, the right one first; empty for no question
    items: items.csv
    lists:                          # nobody sees both versions of a sentence
      design: split
      count: 2
      balance: [verb, lexical]
      never_repeat: [[sentence_id]]

validation:
  - {rule: checks, question: memory, min_accuracy: 0.6}
