site_name: kgalign
site_description: Find the owl:sameAs links between graphs and tables, with no rules to write.
strict: true
use_directory_urls: false  # so that the built site opens from a folder too
exclude_docs: |
  *.py
  __pycache__/
hooks:
  - docs/hooks.py
theme:
  name: readthedocs
extra_css:
  - manual.css
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Start here: index.md
  - Tutorial: tutorial.md
  - How to:
      - Find duplicates: dedupe.md
      - Link several sources: sources.md
      - Merge the graphs into one: merge.md
      - Link thesauri: thesauri.md
      - Link by pictures: pictures.md
      - My links are wrong: wrong-links.md
      - It found nothing: nothing-found.md
  - Guides:
      - The command line: command-line.md
      - Clusters: clusters.md
      - The report and the review: review.md
      - Exporting links: export.md
      - Changing settings: settings.md
      - From Python: python.md
      - PyKEEN: pykeen.md
      - Research data sets: research.md
  - What kgalign reads:
      - RDF files: inputs.md
      - Tables: tables.md
      - SPARQL endpoints: endpoints.md
      - Entities, names and roles: entities.md
      - Images: images.md
      - Seed and gold files: link-files.md
  - Reference:
      - Commands: reference/commands.md
      - Settings: reference/settings.md
      - Features: reference/features.md
      - Python API: reference/python.md
      - The run folder: run-folder.md
      - Glossary: glossary.md
  - Background:
      - The method: method.md
      - Architecture: architecture.md
      - Accuracy: accuracy.md
      - Speed and scale: speed.md
