id: aircomp_amplifier
label: Amplifier
category: '[AirComp]/Air'
flags: [python]

declared: {tabs: false, live: [Amplifier]}

parameters:
- {id: waveform, label: Waveform, dtype: raw, default: aircomp.Waveform(), hide: part}
- {setting: amplifier, face: always}
- {topic: Amplifier, without: [backoff_db], face: if set}
- setting: seed

inputs:
-   domain: stream
    dtype: complex

outputs:
-   domain: stream
    dtype: complex

templates:
    imports: from gnuradio import aircomp
    make: |-
        aircomp.amplifier(
            waveform=${waveform},
            @keywords@
        )

documentation: |-
    Any model of a power amplifier. It has a gain of 1 for weak signals, and saturates at the \
    amplitude Saturation. Amplifier may also be a file from `aircomp fit-amplifier`, or a table of \
    AM/AM and AM/PM, and several with commas between them give each device its own. For Rapp's model, the Rapp PA is faster.

    Put Power Control before it to set an output back-off, and give that the same Amplifier and \
    settings. They can change while running, from the next round on. Waveform gives a model with \
    memory its sample rate, and Seed matters only to one that depends on chance.
