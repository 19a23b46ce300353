# Judge whether two marked phrases corefer. Two sub-experiments are mixed.
format: 1
slug: 17-coreference
title: Coreference
participants_per_list: 2
interleave: [[definites, pronouns]]
blocks:
  - name: definites
    items: definites.csv
    fillers: fillers.csv
    lists: {design: latin_square, factors: [article]}
    order: {max_run: 1}
    markup: true
    task: forced_choice
    options: &same {text: "{passage}", prompt: Are the <mark>marked</mark> phrases about the same one?, labels: [Same, Different]}
  - name: pronouns
    items: pronouns.csv
    lists: {design: latin_square, factors: [form]}
    markup: true
    task: forced_choice
    options: *same
