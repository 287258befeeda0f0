# These run the installed wfcheck, since building it needs Z3.
- id: wfcheck
  name: wfcheck check
  description: Find conflicts, redundancy, restrictiveness and insufficiency in SLEEC rules
  entry: wfcheck check
  language: system
  files: (?i)\.sleec$
  require_serial: true
- id: wfcheck-fmt
  name: wfcheck fmt
  description: Format SLEEC rules
  entry: wfcheck fmt
  language: system
  files: (?i)\.sleec$
