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
  - Tutorial:
      - tutorial/first-study.md
      - tutorial/command-line.md
      - tutorial/from-pcibex.md
      - tutorial/from-r.md
  - How-to guides:
      - how-to/write-a-study.md
      - how-to/tasks.md
      - how-to/trials.md
      - how-to/lists.md
      - how-to/exclusions.md
      - how-to/materials.md
      - how-to/hosting.md
      - how-to/recruiting.md
      - how-to/running.md
      - how-to/teams.md
      - how-to/results.md
      - how-to/data.md
      - how-to/coding.md
      - how-to/api.md
      - how-to/hsp.md
      - how-to/annotation.md
      - how-to/snacs.md
      - how-to/protoroles.md
      - how-to/language-models.md
  - Reference:
      - reference/study-file.md
      - reference/tasks.md
      - reference/rules.md
      - reference/participant-page.md
      - reference/wording.md
      - reference/tables.md
      - reference/columns.md
      - reference/ibex.md
      - reference/corpora.md
      - reference/commands.md
      - reference/analyses.md
      - reference/routes.md
      - reference/limits.md
      - reference/benchmarks.md
  - Methods:
      - methods/describe.md
      - methods/agreement.md
      - methods/exclusions.md
      - methods/mixed-models.md
      - methods/power.md
      - methods/reading.md
      - methods/hsp.md
      - methods/structure.md
      - methods/projection.md
      - methods/snacs.md
      - methods/protoroles.md
      - methods/language-models.md
      - methods/replications.md
  - For contributors:
      - contributing.md
      - architecture.md
      - extending.md
