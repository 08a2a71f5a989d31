id: aircomp_csc_mapper
label: CSC Mapper
category: '[AirComp]'
flags: [python]

parameters:
-   id: waveform
    label: Waveform
    dtype: raw
    default: aircomp.Waveform()
    hide: part
-   id: seed
    label: Seed
    dtype: int
    default: '1'
    hide: part

inputs:
-   domain: message
    id: update

outputs:
-   domain: stream
    dtype: complex
    vlen: ${ waveform.subcarriers }

asserts:
- ${ 1 <= waveform.votes_per_symbol <= waveform.subcarriers // 2 }
- ${ seed >= 0 }

templates:
    imports: from gnuradio import aircomp
    make: |-
        aircomp.csc_mapper(
            waveform=${waveform},
            seed=${seed},
        )

documentation: |-
    Turns the signs of the devices' updates into symbols for chirp majority vote. Each vote puts a \
    random QPSK phasor in one of its two bins; a zero votes at random. It needs no channel \
    knowledge.

    All devices share the output, one tagged burst after another. Follow it with an FDSS Shaper \
    and an OFDM Modulator. Waveform is the ID of the Waveform block that the whole chain shares.

file_format: 1
