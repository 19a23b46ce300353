# Paradigm: Free production. People type a reply of several lines.
# Do people offer more alternatives when they know what something is needed for?
format: 1
slug: example-replies
title: What would you say?
language: en
participants_per_list: 10

recruitment: {platform: link, completion_code: THANKS}

blocks:
  - {name: consent, consent: consent.md}
  - {name: instructions, page: instructions.md}
  - name: main
    task: text
    options:
      context: "{context}"
      text: "{question}"
      prompt: What do you reply?
      long: true
      min_length: 5
    items: items.csv
    lists: {design: latin_square, item: item, factors: [purpose]}
