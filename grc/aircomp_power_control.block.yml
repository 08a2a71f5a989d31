id: aircomp_power_control
label: Power Control
category: '[AirComp]'
flags: [python]

parameters:
-   id: waveform
    label: Waveform
    dtype: raw
    default: aircomp.Waveform()
    hide: part
-   id: scheme
    label: Signal
    dtype: string
    default: csc-mv
    options: [csc-mv, sgma, csc-fast, csc-mean, fsk-mv, ppm-mv, obda, obda-scrambled, baa, ecesa,
        airfl-mem, fdm, '']
    option_labels: [CSC-MV, SGMA, CSC-Fast, CSC-Mean, FSK-MV, PPM-MV, OBDA, Scrambled OBDA, BAA,
        ECESA, AirFL-Mem, FDM, Constant envelope]
-   id: phase_draws
    label: Phase Draws
    dtype: raw
    default: None
    hide: ${ 'none' if phase_draws else 'part' }
-   id: backoff_db
    label: Back-off (dB)
    dtype: raw
    default: '3.3'
-   id: saturation
    label: Saturation (amplitude)
    dtype: real
    default: '1'
    hide: ${ 'part' if backoff_db is not None else 'all' }
-   id: smoothness
    label: Smoothness
    dtype: real
    default: '3'
    hide: ${ 'part' if backoff_db is not None else 'all' }
-   id: distances_m
    label: Distances (m)
    category: Cell
    dtype: real_vector
    default: '[]'
    hide: part
-   id: reference_distance_m
    label: Reference Distance (m)
    category: Cell
    dtype: real
    default: '10'
    hide: ${ 'part' if len(distances_m) else 'all' }
-   id: reference_backoff_db
    label: Reference Back-off (dB)
    category: Cell
    dtype: real
    default: '30'
    hide: ${ 'part' if len(distances_m) else 'all' }
-   id: compensation_exponent
    label: Compensation Exponent
    category: Cell
    dtype: real
    default: '4'
    hide: ${ 'part' if len(distances_m) else 'all' }

inputs:
-   domain: stream
    dtype: complex

outputs:
-   domain: stream
    dtype: complex

asserts:
- ${ not phase_draws or 1 <= phase_draws <= 65536 }
- ${ backoff_db is None or 0.01 <= backoff_db <= 100 }
- ${ 1e-6 <= saturation <= 1e6 }
- ${ 0.1 <= smoothness <= 1e6 }
- ${ all(1e-3 <= distance <= 1e9 for distance in distances_m) }
- ${ 1e-3 <= reference_distance_m <= 1e9 }
- ${ 0.01 <= reference_backoff_db <= 100 }
- ${ 0 <= compensation_exponent <= 8 }

templates:
    imports: from gnuradio import aircomp
    make: |-
        aircomp.power_control(
            waveform=${waveform},
            scheme=${scheme} or None,
            phase_draws=${phase_draws or None},
            backoff_db=${backoff_db or None},
            saturation=${saturation},
            smoothness=${smoothness},
            distances_m=${distances_m or []},
            reference_distance_m=${reference_distance_m},
            reference_backoff_db=${reference_backoff_db},
            compensation_exponent=${compensation_exponent},
        )
    callbacks:
    - set_backoff_db(${backoff_db or None})
    - set_saturation(${saturation})
    - set_smoothness(${smoothness})
    - set_distances_m(${distances_m or []})

documentation: |-
    Scales a unit-power signal so that the Rapp PA after it works at an output back-off. \
    Saturation and Smoothness must equal the amplifier's. Signal names the scheme, since a peaky \
    signal is compressed more, and Phase Draws is the CSC Mapper's, or None for the scheme's own. \
    A back-off of None stands for a linear amplifier, with no Rapp PA. Waveform is the ID of the \
    Waveform block that the whole chain shares.

    Distances, one for each device, make a cell; aircomp.place_devices(devices) draws them. Give \
    the Fading MAC the same. A device at the reference distance then works at Reference Back-off, \
    and the power rises with distance to the Compensation Exponent, until the back-off has fallen \
    to Back-off.

    Back-off, Saturation, Smoothness and Distances can change while running, from the next round \
    on.

file_format: 1
