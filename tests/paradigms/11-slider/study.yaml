# Rate on a slider that shows no number. The class of verb varies between items.
format: 1
slug: 11-slider
title: Slider
participants_per_list: 2
blocks:
  - name: main
    items: items.csv
    checks: checks.csv
    lists: {design: latin_square, factors: [frame], between_items: [verb_class]}
    task: slider
    options: {text: "{sentence}", low: very odd, high: fully natural, number: false}
validation:
  - {rule: checks, min_accuracy: 1}
