id: aircomp_impairments
label: Impairments
category: '[AirComp]/Air'
flags: [python]

declared: {tabs: false, live: [Impairments]}

parameters:
- id: side
  label: Side
  dtype: enum
  default: transmitter
  options: [transmitter, receiver]
  option_labels: [Transmitter, Receiver]
- {id: waveform, label: Waveform, dtype: raw, default: aircomp.Waveform(), hide: part}
- {topic: Impairments, face: if set}
- {setting: devices, face: always}
- {setting: snr_db, shown: "side == 'receiver'"}
- setting: seed
- id: own_settings
  label: Own Settings
  dtype: raw
  default: '{}'
  hide: ${ 'none' if own_settings else 'part' }

inputs:
-   domain: stream
    dtype: complex

outputs:
-   domain: stream
    dtype: complex

templates:
    imports: from gnuradio import aircomp
    make: |-
        aircomp.impairments(
            side='${side}',
            waveform=${waveform},
            @keywords@
            **(${own_settings or dict()}),
        )

documentation: |-
    The flaws of the radios on one Side. Put the transmitter's between the OFDM Modulator and Power \
    Control, and the receiver's after the Fading MAC. Timing errors and carrier offsets are the \
    Fading MAC's, and so is shadowing. Give it the Fading MAC's Devices and SNR, for which the ADC \
    leaves room.

    Each is off until one of its settings leaves its default. They can change while running, from \
    the next round on. Own Settings adds yours, as in {'impairments': [my_module.PhaseNoise()]}.
