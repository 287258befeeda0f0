# These install the wheel that .pre-commit-wheels.txt names. With none, they run the wfcheck on the PATH.
- id: wfcheck
  name: wfcheck check
  description: Find conflicts, redundancy, restrictiveness and insufficiency in SLEEC rules
  entry: wfcheck check
  language: python
  files: (?i)\.sleec$
  require_serial: true
- id: wfcheck-fmt
  name: wfcheck fmt
  description: Format SLEEC rules
  entry: wfcheck fmt
  language: python
  files: (?i)\.sleec$
