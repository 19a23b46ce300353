# Set four sliders under one story.
format: 1
slug: 19-four-sliders
title: Four sliders
participants_per_list: 2
blocks:
  - name: main
    items: items.csv
    trial:
      - show: {text: "{story} Someone wants {wanted}. How happy would they be with each of these?"}
        questions:
          - {name: wanted, task: slider, options: {prompt: "{wanted}", low: unhappy, high: happy}}
          - {name: near, task: slider, options: {prompt: "{near}", low: unhappy, high: happy}}
          - {name: same, task: slider, options: {prompt: "{same}", low: unhappy, high: happy}}
          - {name: other, task: slider, options: {prompt: "{other}", low: unhappy, high: happy}}
          - {name: why, task: text, options: {prompt: "Why?", long: true}, required: false}
