slug: recruited
title: Everyday English
participants_per_list: 200
recruitment: {platform: prolific, completion_code: ALLDONE, screened_out_code: SCREENED, declined_code: DECLINED}
blocks:
  - {name: consent, consent: consent.md}
  - name: screener
    questions:
      - {name: native, text: "Did you grow up speaking English?", choices: ["Yes", "No"], accept: ["Yes"]}
  - {name: instructions, page: instructions.md}
  - name: main
    task: likert
    options: {text: "{sentence}", points: 5, low: odd, high: natural}
    items: items.csv
    practice: practice.csv
    checks: checks.csv
