id: aircomp_energy_detector_mv
label: Energy-Detector MV
category: '[AirComp]'
flags: [python]

parameters:
-   id: waveform
    label: Waveform
    dtype: raw
    default: aircomp.Waveform()
    hide: part

inputs:
-   domain: stream
    dtype: complex
    vlen: ${ waveform.subcarriers }

outputs:
-   domain: message
    id: aggregate
-   domain: message
    id: energies
    optional: true

asserts:
- ${ 1 <= waveform.votes_per_symbol <= waveform.subcarriers // 2 }

templates:
    imports: from gnuradio import aircomp
    make: |-
        aircomp.energy_detector_mv(waveform=${waveform})

documentation: |-
    Decides each majority vote by comparing the energy that arrived for its two sides. Its input \
    comes from an FDSS Shaper in the mode Match.

    When a round is complete, aggregate has its votes (+1, -1, or 0 for equal energies). The port \
    energies has two numbers a vote, for +1 and then -1, in units of one device's vote. Waveform \
    is the ID of the Waveform block that the whole chain shares.

file_format: 1
