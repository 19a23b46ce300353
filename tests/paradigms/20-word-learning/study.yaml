# See objects with labels for fixed times, then pick the label.
format: 1
slug: 20-word-learning
title: Word learning
participants_per_list: 2
blocks:
  - name: training
    items: training.csv
    trial:
      - {show: {picture: "{object}"}, duration: 100}
      - {show: {picture: "{object}", text: "{label}"}, duration: 200}
  - name: test
    items: test.csv
    trial:
      - {show: {picture: "{object}"}, duration: 100}
      - show: {picture: "{object}"}
        task: forced_choice
        feedback: true
        options: {choices: [frequent, rare], answer: frequent}
