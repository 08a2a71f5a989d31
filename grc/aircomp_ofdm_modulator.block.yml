id: aircomp_ofdm_modulator
label: OFDM Modulator
category: '[AirComp]/Transmitter'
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
-   domain: stream
    dtype: complex

templates:
    imports: from gnuradio import aircomp
    make: |-
        aircomp.ofdm_modulator(waveform=${waveform})

documentation: |-
    Turns subcarriers, lowest first, into oversampled, windowed OFDM symbols with a cyclic prefix, \
    of the same mean power.

    A burst gains a silent head and tail. An untagged stream gets none. Waveform is the ID of the \
    Waveform block that the whole chain shares.

file_format: 1
