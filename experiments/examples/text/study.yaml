# A cloze task: how predictable is each sentence's last word?
format: 1
slug: example-cloze
title: Finishing sentences
language: en
participants_per_list: 10

recruitment: {platform: link, completion_code: THANKS}

blocks:
  - {name: consent, consent: consent.md}
  - {name: instructions, page: instructions.md}
  - name: main
    task: text
    options:
      text: "{sentence}"
      prompt: Which word comes next?
      answer: expected   # optional; fills the column `correct`
    items: items.csv
    lists: {design: latin_square, item: item, factors: [constraint]}
