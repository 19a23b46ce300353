# Each person rates 50 of many sentences. Here 50 nouns make 2,450 of them, and 224 would make 50,000.
format: 1
slug: 12-large-sample
title: Large sample
participants_per_list: 2
blocks:
  - name: main
    items: {generate: pairs, words: words.csv, ordered: true}
    lists: {design: split, count: 49}
    task: likert
    options: {text: "The {word1} outlived the {word2}."}
