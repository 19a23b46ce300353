# Which of Dowty's proto-role properties does each argument have?
# `items` can also be JSON Lines or an SPR2 table. The ratings in training.csv are model-labelled.
format: 1
slug: example-protoroles
title: Who did what to whom?
language: en
participants_per_list: 2
recruitment: {platform: invitation}   # `florp invite SLUG NAME` prints each annotator's own link

blocks:
  - {name: consent, consent: consent.md}
  - {name: instructions, page: instructions.md}
  - name: main
    task: protoroles
    options:
      properties: spr2                # or spr1, or a table of your own as `own_properties`
    items: arguments.csv
    practice: training.csv            # with feedback against its ratings
