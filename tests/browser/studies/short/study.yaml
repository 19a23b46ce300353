slug: short
title: Four ratings
participants_per_list: 200
recruitment: {completion_code: SHORT1}
blocks:
  - name: main
    task: likert
    options: {text: "{sentence}", points: 7, low: awful, high: perfect}
    items: items.csv
