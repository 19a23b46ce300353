# Rate on five labelled points. Each group of people gets its own speaker.
format: 1
slug: 16-labelled-points
title: Labelled points
participants_per_list: 2
blocks:
  - name: main
    items: items.csv
    lists: {between_participants: [speaker]}
    task: likert
    options:
      context: "{intro}"
      text: "{sentence}"
      labels: [very unlikely, unlikely, neither, likely, very likely]
