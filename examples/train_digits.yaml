# aircomp train examples/train_digits.yaml
# Twenty devices in a cell learn digits by chirp majority vote. Each half holds only five labels.
scheme: csc-mv
votes_per_symbol: 2
backoff_db: 3.3

task: digits
devices: 20
partition: label
rounds: 200

channel: epa
snr_db: 10
cell_radius_m: 50
