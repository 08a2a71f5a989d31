id: aircomp_energy_sensors
label: Energy Sensors
category: '[AirComp]/Round Sources'
flags: [python]

parameters:
-   id: num_inputs
    label: Sensors
    dtype: int
    default: '1'
    hide: part
-   id: channels
    label: Channels
    dtype: int
    default: '16'
-   id: window
    label: Window (samples)
    dtype: int
    default: '16384'
-   id: threshold_db
    label: Threshold (dB)
    dtype: real
    default: '1'

inputs:
-   domain: stream
    dtype: complex
    multiplicity: ${ num_inputs }

outputs:
-   id: model
    domain: message
    optional: true
-   id: update
    domain: message

asserts:
- ${ num_inputs >= 1 }
- ${ 1 <= channels <= 65536 }
- ${ window >= 16 * channels }

templates:
    imports: from gnuradio import aircomp
    make: |-
        aircomp.energy_sensors(channels=${channels}, window=${window}, threshold_db=${threshold_db})
    callbacks:
    - set_threshold_db(${threshold_db})

documentation: |-
    Each input is what one sensor hears. After every window, the block sends an update with a row \
    for each sensor: the power in each channel, in dB above the threshold. Its sign is the sensor's \
    vote on whether the channel is in use.

    The channels are equal parts of the band, lowest frequency first. White noise of power 1 gives \
    0 dB in each. No round waits for an aggregate.

file_format: 1
