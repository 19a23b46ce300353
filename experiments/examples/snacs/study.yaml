# Which SNACS supersenses do the prepositions and possessives of a text have?
# `items` can also be a .conllulex or .conllu file. The labels in these tables are model-labelled.
format: 1
slug: example-snacs
title: Label the prepositions
language: en
participants_per_list: 1
recruitment: {platform: invitation}   # `florp invite SLUG NAME` prints each annotator's own link

blocks:
  - {name: consent, consent: consent.md}
  - {name: instructions, page: instructions.md}
  - name: main
    task: snacs
    options:
      inventory: "2.6"
    items: sentences.csv
    practice: training.csv            # with feedback against its labels
    lists: {design: split, count: 3, copies: 2}   # three annotators, two for each sentence
