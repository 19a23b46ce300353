slug: hebrew
title: <b>דירוג</b> משפטים
language: he
participants_per_list: 200
blocks:
  - {name: instructions, page: instructions.md}
  - name: main
    task: likert
    options: {text: "{sentence}", low: גרוע, high: מצוין}
    items: items.csv
