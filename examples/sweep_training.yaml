# aircomp sweep examples/sweep_training.yaml
# Learning in cells of three sizes, where the outer devices hold the digits 5 to 9.
task: digits
devices: 20
partition: label
rounds: 60
seeds: 4

grid:
  cell_radius_m: [30, 50, 70]

# Each scheme runs at the chirp paper's least back-off for it.
paired:
  scheme: [csc-mv, obda]
  backoff_db: [3.3, 10.5]
