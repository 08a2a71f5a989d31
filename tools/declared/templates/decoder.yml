id: aircomp_decoder
label: Decoder
category: '[AirComp]/Receiver'
flags: [python]

declared: {schemes: with a waveform, left_to_scheme: true}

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
- {topic: Cell, without: [cell_radius_m]}
- {setting: backoff_db, category: Cell, shown: len(distances_m)}

inputs:
-   domain: stream
    dtype: complex
    vlen: ${ waveform.subcarriers }
-   domain: message
    id: gain

outputs:
-   domain: message
    id: aggregate
-   domain: message
    id: energies
    optional: true

templates:
    imports: from gnuradio import aircomp
    make: |-
        aircomp.decoder(
            waveform=${waveform},
            @keywords@
            **(${own_settings or dict()}),
        )

documentation: |-
    Any scheme's receiver, from the OFDM Demodulator's subcarriers to the aggregate. Give it the \
    Encoder's Scheme, Own Settings and other parameters, and connect that block's gain to this one's. \
    Only schemes with an energy detector send energies.

    Devices, Antennas and the cell must be those of the Fading MAC and Power Control. Waveform is \
    the ID of the Waveform block that the whole chain shares. It sets the votes a symbol, so give it \
    9 for CSC-Fast and 27 for FSK-MV. A setting that is 'auto' is the scheme's own.
