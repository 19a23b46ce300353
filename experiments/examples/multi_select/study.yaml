# Which readings does an ambiguous pronoun allow, after a verb of each kind?
format: 1
slug: example-readings
title: Who is meant?
language: en
participants_per_list: 10

recruitment: {platform: link, completion_code: THANKS}

blocks:
  - {name: consent, consent: consent.md}
  - {name: instructions, page: instructions.md}
  - name: main
    task: multi_select
    options:
      text: "{sentence}"
      prompt: Who could the pronoun refer to?
      labels: [the first person, the second person, somebody else]
      min: 1
    items: items.csv
    lists: {design: latin_square, item: item, factors: [bias]}
