id: aircomp_receiver
label: Receiver
category: '[AirComp]/Receiver'
flags: [python]

declared:
    schemes: with a waveform
    left_to_scheme: true
    live: [Impairments]

parameters:
- {setting: scheme, face: always}
- id: own_settings
  label: Own Settings
  dtype: raw
  default: '{}'
  hide: ${ 'none' if own_settings else 'part' }
- {id: waveform, label: Waveform, dtype: raw, default: aircomp.Waveform(), hide: part}
- {setting: devices, face: always}
- {setting: antennas, face: if set}
- setting: seed
- topic: Votes
- topic: Analog schemes
- topic: Other schemes
- {topic: Impairments, side: receiver}
- {setting: snr_db, category: Impairments}
- {topic: Cell, without: [cell_radius_m]}
- {setting: backoff_db, category: Cell, shown: len(distances_m)}

inputs:
-   domain: stream
    dtype: complex
-   domain: message
    id: gain
    optional: true

outputs:
-   domain: message
    id: aggregate
-   domain: message
    id: energies
    optional: true

templates:
    imports: from gnuradio import aircomp
    make: |-
        aircomp.receiver(
            waveform=${waveform},
            @keywords@
            **(${own_settings or dict()}),
        )

documentation: |-
    Any scheme from the received samples to the aggregate: the Impairments, OFDM Demodulator and \
    Decoder blocks in one. Give it the Transmitter's Scheme, Own Settings and other parameters, and \
    connect that block's gain to this one's, unless the scheme sends plain votes. Only schemes with \
    an energy detector send energies.

    Devices, Antennas and the cell must be those of the Fading MAC. Waveform is the ID of the \
    Waveform block that all three share. It sets the votes a symbol, so give it 9 for CSC-Fast and \
    27 for FSK-MV. A setting that is 'auto' is the scheme's own.

    The impairments can change while running, from the next round on. Their SNR is the Fading MAC's, \
    for which the ADC leaves room.
