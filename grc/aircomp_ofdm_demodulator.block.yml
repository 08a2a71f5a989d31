id: aircomp_ofdm_demodulator
label: OFDM Demodulator
category: '[AirComp]/Receiver'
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

outputs:
-   domain: stream
    dtype: complex
    vlen: ${ waveform.subcarriers }

templates:
    imports: from gnuradio import aircomp
    make: |-
        aircomp.ofdm_demodulator(waveform=${waveform})

documentation: |-
    The inverse of the OFDM Modulator. It opens each window early by the waveform's advance, and \
    removes the phase slope that this leaves.

    It does not synchronise: the input is tagged bursts, or an untagged stream that starts with a \
    symbol. Waveform is the ID of the Waveform block that the whole chain shares.

file_format: 1
