format: 1
slug: typed
title: Missing words
participants_per_list: 100
blocks:
  - name: english
    markup: false
    task: hsp
    options: {text: "{sentence}", placeholder: "{placeholder}", answer: truth, memory: memory}
    items: english.csv
    practice: practice.csv
    order: {fixed: true}
  - {name: hebrew, task: hsp, language: he, options: {text: "{sentence}", placeholder: פלורפ}, items: hebrew.csv}
  - {name: training, task: reading, options: {text: "{sentence}", memory: memory}, items: reading.csv, order: {fixed: true}}
