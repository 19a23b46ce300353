# How do verbs of motion group by meaning? Nine verbs make 84 triads, split over four lists.
format: 1
slug: example-triads
title: Which verb is the odd one out?
language: en
participants_per_list: 4
recruitment: {platform: link, completion_code: THANKS}

blocks:
  - {name: consent, consent: consent.md}
  - {name: instructions, page: instructions.md}
  - name: main
    task: triad
    options: {prompt: Which verb is least like the other two?}
    # Or name a table with the columns word1, word2 and word3: `items: items.csv`
    items: {generate: triads, words: words.csv}
    lists: {design: split, count: 4}
