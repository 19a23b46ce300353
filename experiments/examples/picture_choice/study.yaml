# Paradigm: Picture choice. People read a sentence and pick one of several pictures.
# Is "below" harder to match to a picture than "above"?
format: 1
slug: example-picture-choice
title: Which picture fits?
language: en
participants_per_list: 10

recruitment: {platform: link, completion_code: THANKS}

blocks:
  - {name: consent, consent: consent.md}
  - {name: instructions, page: instructions.md}
  - name: main
    task: forced_choice
    options:
      text: "{sentence}"
      prompt: Which picture fits best?
      choices: [target, competitor]   # columns that name files; the pictures change places
      pictures: true
      answer: target                  # leave this out where no picture is right
    items: items.csv
    lists: {design: latin_square, item: item, factors: [preposition]}
