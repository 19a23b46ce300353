# Type the next word.
format: 1
slug: 13-cloze
title: Cloze
participants_per_list: 2
blocks:
  - name: main
    items: items.csv
    task: text
    options: {text: "{beginning}", prompt: Which word comes next?, answer: next}
validation:
  - {rule: typed_by_hand}
