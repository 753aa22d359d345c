- id: edit-spec-check
  name: edit-spec check
  description: Find the mistakes in edit-prediction examples that Zed would silently accept
  entry: edit-spec check --only-examples
  language: python
  # By extension, because pre-commit has no type for .jsonl.
  files: (?i)\.(md|json|jsonl)(\.gz)?$
  # One process sees all the staged files, so that their names can be compared.
  require_serial: true
  # Warnings do not fail the hook, and pre-commit hides the output of one that passes.
  verbose: true
