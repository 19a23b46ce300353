slug: form
title: About you
participants_per_list: 200
blocks:
  - name: about
    questions:
      - {name: age, text: Your age, type: number, min: 18, max: 120, whole: true}
      - {name: hours, text: Hours of reading a day, type: number, required: false}
      - {name: hand, text: Your writing hand, choices: [Left, Right], required: false}
      - {name: comment, text: Anything else, type: text, long: true, required: false}
