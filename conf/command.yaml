# What every command shares: Hydra leaves no files or logging set-up of its own.
defaults:
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none
  - _self_

hydra:
  run:
    dir: .
  output_subdir: null
  job:
    chdir: false
