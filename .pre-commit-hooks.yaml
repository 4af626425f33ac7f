- id: slotsmith-check
  name: slotsmith check
  description: Finds wrong and inconsistent labels in slot-filling and NER training data
  entry: slotsmith check
  language: python
  # Files are compared with each other, so the whole dataset is read whenever one of them changes.
  args: [.]
  pass_filenames: false
  files: (\.(conll|bio|iob2?|bmes|tsv|txt|jsonl?|ya?ml)|seq\.(in|out)|label|slotsmith\.toml)$
