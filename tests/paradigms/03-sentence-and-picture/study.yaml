# Rate a sentence against a picture.
format: 1
slug: 03-sentence-and-picture
title: Sentence and picture
participants_per_list: 2
blocks:
  - name: main
    items: items.csv
    lists: {design: latin_square, factors: [scene]}
    task: likert
    show: {picture: "{picture}", alt: "{description}"}
    options: {text: "{sentence}", low: completely false, high: completely true}
