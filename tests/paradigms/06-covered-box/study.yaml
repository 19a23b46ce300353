# Hear a recording, and pick a picture or the covered box. The recordings are synthesised beeps.
format: 1
slug: 06-covered-box
title: Covered box
participants_per_list: 2
blocks:
  - name: main
    items: items.csv
    lists: {design: latin_square, factors: [match]}
    trial:
      - {fixation: 100}
      - show: {audio: "{recording}", plays: 1}
        task: forced_choice
        options: {prompt: Which has a shape for each beep?, choices: [visible, covered], pictures: true}
