# Paradigm: Listening. People hear a recording to its end, and then rate it.
# Do verbs like "explain" resist two objects? The recordings are synthetic speech, made with eSpeak NG.
format: 1
slug: example-listening
title: Listening to a synthetic voice
language: en
participants_per_list: 10

recruitment: {platform: link, completion_code: THANKS}

blocks:
  - {name: consent, consent: consent.md}
  - {name: instructions, page: instructions.md}
  - name: main
    trial:
      - show: {audio: "{recording}", plays: 2}   # the column names a file
        respond: after_playback
        task: likert
        options: {prompt: "How natural was that?", points: 7, low: very odd, high: fully natural}
    items: items.csv
    lists: {design: latin_square, item: item, factors: [frame]}
