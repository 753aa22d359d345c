- id: edit-spec-check
  name: edit-spec check
  description: Find the mistakes in edit-prediction examples that Zed would silently accept
  entry: edit-spec check --only-examples
  language: python
  # By extension, because pre-commit has no type for .jsonl.
  files: (?i)\.(md|json|jsonl)$
  # One process sees all the staged files, so that their names can be compared.
  require_serial: true
