# People meet a new verb in several sentences. Add a block after this one to ask what they made of it.
format: 1
slug: example-reading
title: Learning a new word
language: en
participants_per_list: 10
recruitment: {platform: link, completion_code: THANKS}

blocks:
  - {name: consent, consent: consent.md}
  - {name: instructions, page: instructions.md}
  - name: training
    task: reading
    options:
      text: "{sentence}"
      memory: memory_options   # words separated by |, the right one first; empty for no question
    items: items.csv

validation:
  - {rule: checks, question: memory, min_accuracy: 0.6}
