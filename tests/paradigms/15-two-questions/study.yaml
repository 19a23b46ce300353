# Answer yes, maybe or no, and rate, on one screen.
format: 1
slug: 15-two-questions
title: Two questions
participants_per_list: 2
blocks:
  - name: main
    items: items.csv
    lists: {design: latin_square, factors: [polarity]}
    trial:
      - show: {text: "{sentence}"}
        questions:
          - {name: happened, task: forced_choice, options: {prompt: Did it happen?, labels: [yes, maybe, no]}}
          - {name: acceptable, task: likert, options: {prompt: How natural is the sentence?, low: odd, high: natural}}
