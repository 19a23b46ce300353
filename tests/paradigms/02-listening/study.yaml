# Listen, then rate or choose. The two kinds of trial are mixed. The recordings are synthesised tones.
format: 1
slug: 02-listening
title: Listening
participants_per_list: 2
interleave: [[rated, chosen]]
blocks:
  - name: rated
    items: rated.csv
    lists: {design: latin_square, factors: [contour]}
    trial:
      - show: {audio: "{recording}", plays: 2}
        respond: after_playback
        task: likert
        options: {prompt: How much like a question does it sound?, points: 5}
  - name: chosen
    items: chosen.csv
    lists: {design: latin_square, factors: [contour]}
    task: forced_choice
    show: {audio: "{recording}"}
    options: {prompt: Did it go up?, labels: [Yes, No], answer: rises}
