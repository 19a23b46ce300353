# The manual as a site, which Zensical builds: make docs
site_name: Florp
site_description: Web experiments and annotation for linguists
site_dir: site
# So that the pages also open from a folder, with no server.
use_directory_urls: false
exclude_docs: |
  *.py
  __pycache__/

extra_css: [site.css]

theme:
  font: false
  features: [content.code.copy, navigation.footer, navigation.path]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default, primary: custom, accent: custom}
    - {media: "(prefers-color-scheme: dark)", scheme: slate, primary: custom, accent: custom}

# Only what GitHub shows alike, since the pages are read there too.
markdown_extensions:
  - tables
  - docs.table_bars
  - toc: {permalink: true}
  - pymdownx.highlight
  - pymdownx.superfences

nav:
  - Florp: index.md
  - Tutorial: tutorial.md
  - Command line: command-line.md
  - Tasks:
      - likert.md
      - forced-choice.md
      - triads.md
      - reading.md
      - Human Simulation: hsp.md
      - snacs.md
      - protoroles.md
  - Designing:
      - In the admin: designing.md
      - study-file.md
      - tables.md
      - lists.md
      - annotation.md
      - hsp-materials.md
      - competing-words.md
      - snacs-corpora.md
  - Running:
      - running.md
      - participants.md
      - recruiting.md
      - validation.md
      - coding.md
      - teams.md
  - Results and data:
      - Reporting: reporting.md
      - data.md
      - ibex.md
  - Methods:
      - describe.md
      - agreement.md
      - mixed-models.md
      - power.md
      - Human Simulation analyses: hsp-analyses.md
      - structure.md
      - projection.md
      - bootstrapping.md
      - snacs-agreement.md
      - snacs-taggers.md
      - replications.md
  - Language models:
      - language-models.md
      - model-scoring.md
      - human-vs-model.md
  - Deployment and privacy: deployment.md
  - Reference:
      - commands.md
      - api.md
  - Development:
      - contributing.md
      - architecture.md
      - extending.md
