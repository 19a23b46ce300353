# Which sense does each predicate have, and which roles do its arguments play?
# `items` can also be JSON Lines. The labels in these tables are model-labelled.
format: 1
slug: example-srl
title: Label the semantic roles
language: en
participants_per_list: 2
recruitment: {platform: invitation}   # `florp invite SLUG NAME` prints each annotator's own link

blocks:
  - {name: consent, consent: consent.md}
  - {name: instructions, page: instructions.md}
  - name: main
    task: srl
    options:
      frames: frames.xml              # or a folder of PropBank's frame files, or a zip archive of them
      spans: given                    # or `marked`, where annotators find the arguments
      guidelines: guidelines.txt      # only for language models
    items: predicates.csv
    practice: training.csv            # with feedback against its labels
