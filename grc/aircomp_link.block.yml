id: aircomp_link
label: Link
category: '[AirComp]'
flags: [python]

parameters:
-   id: scheme
    label: Scheme
    dtype: string
    default: csc-mv
    options: [csc-mv, sgma, csc-fast, csc-mean, fsk-mv, ppm-mv, obda, obda-scrambled, baa, ecesa,
        airfl-mem, fdm, ideal-mean, ideal-majority]
    option_labels: [CSC-MV, SGMA, CSC-Fast, CSC-Mean, FSK-MV, PPM-MV, OBDA, Scrambled OBDA, BAA,
        ECESA, AirFL-Mem, FDM, Ideal mean, Ideal majority]
-   id: waveform
    label: Waveform
    dtype: raw
    default: None
    hide: part
-   id: devices
    label: Devices
    dtype: int
    default: '10'
-   id: channel
    label: Channel
    dtype: string
    default: epa
    options: [awgn, flat, rician, epa, eva, etu, custom]
    option_labels: [AWGN, Flat Rayleigh, Flat Rician, EPA, EVA, ETU, Custom]
    hide: ${ 'none' if not scheme.startswith('ideal-') else 'all' }
-   id: snr_db
    label: SNR (dB)
    dtype: raw
    default: '20'
    hide: ${ 'none' if not scheme.startswith('ideal-') else 'all' }
-   id: rician_k
    label: Rician K (linear)
    dtype: real
    default: '4'
    hide: ${ 'none' if channel == 'rician' else 'all' }
-   id: delays_s
    label: Path Delays (s)
    dtype: real_vector
    default: '[]'
    hide: ${ 'part' if channel == 'custom' or len(delays_s) else 'all' }
-   id: powers_db
    label: Path Powers (dB)
    dtype: real_vector
    default: '[]'
    hide: ${ 'part' if channel == 'custom' or len(powers_db) else 'all' }
-   id: fading
    label: Fading
    dtype: enum
    default: block
    options: [block, static]
    option_labels: [Drawn each round, Drawn once]
    hide: ${ 'part' if channel != 'awgn' else 'all' }
-   id: doppler_hz
    label: Doppler (Hz)
    dtype: real
    default: '0'
    hide: ${ 'part' if doppler_hz or (channel != 'awgn' and fading == 'block') else 'all' }
-   id: antennas
    label: Antennas
    dtype: int
    default: '1'
    hide: ${ 'none' if antennas != 1 else 'all' if scheme.startswith(('sgma', 'obda', 'baa', 'ecesa', 'airfl-', 'fdm', 'ideal-')) else 'part' }
-   id: seed
    label: Seed
    dtype: int
    default: '1'
    hide: part
-   id: threshold
    label: Threshold (power gain)
    dtype: real
    default: '0.2'
    hide: ${ 'part' if not scheme.startswith(('csc-', 'fsk-', 'ppm-', 'ideal-', 'sgma', 'fdm')) else 'all' }
-   id: energy_gain
    label: Energy Gain
    dtype: raw
    default: None
    hide: ${ 'part' if not scheme.startswith(('csc-', 'fsk-', 'ppm-', 'ideal-')) else 'all' }
-   id: unbiased
    label: Unbiased
    dtype: bool
    default: 'True'
    options: ['True', 'False']
    option_labels: ['Yes', 'No']
    hide: ${ 'part' if not scheme.startswith(('csc-', 'fsk-', 'ppm-', 'ideal-')) else 'all' }
-   id: repetitions
    label: Repetitions
    category: Votes
    dtype: raw
    default: '''auto'''
    hide: ${ 'all' if repetitions == 'auto' and scheme.startswith(('sgma', 'obda', 'baa', 'ecesa', 'airfl-', 'fdm', 'ideal-')) else 'part' }
-   id: abstain_below
    label: Abstain Below
    category: Votes
    dtype: raw
    default: '''auto'''
    hide: ${ 'all' if abstain_below == 'auto' and scheme.startswith(('sgma', 'obda', 'baa', 'ecesa', 'airfl-', 'fdm', 'ideal-')) else 'part' }
-   id: phase_draws
    label: Phase Draws
    category: Votes
    dtype: raw
    default: '''auto'''
    hide: ${ 'all' if phase_draws == 'auto' and scheme.startswith(('sgma', 'obda', 'baa', 'ecesa', 'airfl-', 'fdm', 'ideal-')) else 'part' }
-   id: soft
    label: Soft Votes
    category: Votes
    dtype: enum
    default: auto
    options: [auto, 'True', 'False']
    option_labels: [The scheme's, 'Yes', 'No']
    hide: ${ 'all' if soft == 'auto' and scheme.startswith(('sgma', 'obda', 'baa', 'ecesa', 'airfl-', 'fdm', 'ideal-')) else 'part' }
-   id: bound
    label: Bound
    category: Votes
    dtype: raw
    default: '''auto'''
    hide: ${ 'all' if bound == 'auto' and scheme.startswith(('sgma', 'obda', 'baa', 'ecesa', 'airfl-', 'fdm', 'ideal-')) else 'part' }
-   id: timing_error_s
    label: Timing Error (s)
    category: Impairments
    dtype: real_vector
    default: '[]'
    hide: ${ 'part' if not scheme.startswith('ideal-') else 'all' }
-   id: timing_jitter_s
    label: Timing Jitter (s)
    category: Impairments
    dtype: real
    default: '0'
    hide: ${ 'part' if not scheme.startswith('ideal-') else 'all' }
-   id: carrier_offset_hz
    label: Carrier Offset (Hz)
    category: Impairments
    dtype: real_vector
    default: '[]'
    hide: ${ 'part' if not scheme.startswith('ideal-') else 'all' }
-   id: carrier_spread_hz
    label: Carrier Spread (Hz)
    category: Impairments
    dtype: real
    default: '0'
    hide: ${ 'part' if not scheme.startswith('ideal-') else 'all' }
-   id: csi_sees_jitter
    label: CSI Sees Jitter
    category: Impairments
    dtype: bool
    default: 'False'
    options: ['True', 'False']
    option_labels: ['Yes', 'No']
    hide: ${ 'part' if timing_jitter_s else 'all' }
-   id: csi_error
    label: CSI Error (variance)
    category: Impairments
    dtype: real
    default: '0'
    hide: ${ 'part' if not scheme.startswith('ideal-') else 'all' }
-   id: backoff_db
    label: Back-off (dB)
    category: Amplifier
    dtype: raw
    default: '''auto'''
    hide: ${ 'part' if not scheme.startswith('ideal-') else 'all' }
-   id: saturation
    label: Saturation (amplitude)
    category: Amplifier
    dtype: real
    default: '1'
    hide: ${ 'part' if backoff_db is not None else 'all' }
-   id: smoothness
    label: Smoothness
    category: Amplifier
    dtype: real
    default: '3'
    hide: ${ 'part' if backoff_db is not None else 'all' }
-   id: cell_radius_m
    label: Cell Radius (m)
    category: Cell
    dtype: raw
    default: None
    hide: part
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
    hide: ${ 'part' if cell_radius_m or len(distances_m) else 'all' }
-   id: path_loss_exponent
    label: Path Loss Exponent
    category: Cell
    dtype: real
    default: '4'
    hide: ${ 'part' if cell_radius_m or len(distances_m) else 'all' }
-   id: reference_backoff_db
    label: Reference Back-off (dB)
    category: Cell
    dtype: real
    default: '30'
    hide: ${ 'part' if cell_radius_m or len(distances_m) else 'all' }
-   id: compensation_exponent
    label: Compensation Exponent
    category: Cell
    dtype: real
    default: '4'
    hide: ${ 'part' if cell_radius_m or len(distances_m) else 'all' }
-   id: shortcuts
    label: Exact Shortcuts
    category: Advanced
    dtype: bool
    default: 'True'
    options: ['True', 'False']
    option_labels: ['Yes', 'No']
    hide: part
-   id: threads
    label: Threads
    category: Advanced
    dtype: raw
    default: None
    hide: part

inputs:
-   domain: message
    id: update

outputs:
-   domain: message
    id: aggregate
-   domain: message
    id: energies
    optional: true

asserts:
- ${ 1 <= devices <= 100000 }
- ${ seed >= 0 }
- ${ 1 <= antennas <= 256 }
- ${ repetitions == 'auto' or 1 <= repetitions <= 65536 }
- ${ phase_draws == 'auto' or 1 <= phase_draws <= 65536 }
- ${ cell_radius_m is None or (cell_radius_m >= reference_distance_m and not len(distances_m)) }
- ${ scheme.startswith('ideal-') or snr_db is None or snr_db >= -150 }
- ${ scheme.startswith('ideal-') or (channel == 'custom') == (len(delays_s) > 0) }
- ${ scheme.startswith('ideal-') or len(delays_s) == len(powers_db) }
- ${ scheme.startswith('ideal-') or doppler_hz == 0 or (channel != 'awgn' and fading == 'block') }
- ${ scheme.startswith('ideal-') or len(timing_error_s) in (0, 1, devices) }
- ${ scheme.startswith('ideal-') or len(carrier_offset_hz) in (0, 1, devices) }
- ${ scheme.startswith('ideal-') or len(distances_m) in (0, devices) }
- ${ scheme.startswith('ideal-') or backoff_db in (None, 'auto') or 0.01 <= backoff_db <= 100 }

templates:
    imports: from gnuradio import aircomp
    make: |-
        aircomp.link_block(
            scheme=${scheme},
            waveform=${waveform or None},
            devices=${devices},
            channel=${channel},
            snr_db=${snr_db or None},
            rician_k=${rician_k},
            delays_s=${delays_s or []},
            powers_db=${powers_db or []},
            fading='${fading}',
            doppler_hz=${doppler_hz},
            antennas=${antennas},
            seed=${seed},
            threshold=${threshold},
            energy_gain=${energy_gain or None},
            unbiased=${unbiased},
            repetitions=${repetitions},
            abstain_below=${abstain_below},
            phase_draws=${phase_draws},
            soft=${ repr(soft) if soft == 'auto' else soft },
            bound=${bound or None},
            timing_error_s=${timing_error_s or []},
            timing_jitter_s=${timing_jitter_s},
            carrier_offset_hz=${carrier_offset_hz or []},
            carrier_spread_hz=${carrier_spread_hz},
            csi_error=${csi_error},
            csi_sees_jitter=${csi_sees_jitter},
            backoff_db=${backoff_db or None},
            saturation=${saturation},
            smoothness=${smoothness},
            cell_radius_m=${cell_radius_m or None},
            distances_m=${distances_m or []},
            reference_distance_m=${reference_distance_m},
            path_loss_exponent=${path_loss_exponent},
            reference_backoff_db=${reference_backoff_db},
            compensation_exponent=${compensation_exponent},
            shortcuts=${shortcuts},
            threads=${threads or None},
        )
    # The names are quoted, or Companion would rewrite one that is also a variable's.
    callbacks:
    - |-
        set(**{
            'channel': ${channel},
            'snr_db': ${snr_db or None},
            'rician_k': ${rician_k},
            'delays_s': ${delays_s or []},
            'powers_db': ${powers_db or []},
            'fading': '${fading}',
            'doppler_hz': ${doppler_hz},
            'antennas': ${antennas},
            'timing_error_s': ${timing_error_s or []},
            'timing_jitter_s': ${timing_jitter_s},
            'carrier_offset_hz': ${carrier_offset_hz or []},
            'carrier_spread_hz': ${carrier_spread_hz},
            'csi_error': ${csi_error},
            'csi_sees_jitter': ${csi_sees_jitter},
            'backoff_db': ${backoff_db or None},
            'saturation': ${saturation},
            'smoothness': ${smoothness},
            'cell_radius_m': ${cell_radius_m or None},
            'distances_m': ${distances_m or []},
            'reference_distance_m': ${reference_distance_m},
            'path_loss_exponent': ${path_loss_exponent},
            'reference_backoff_db': ${reference_backoff_db},
            'compensation_exponent': ${compensation_exponent},
        })

documentation: |-
    The whole chain from mapper to receiver in one block: transmitter, amplifier, channel, noise \
    and detector. It meets the same channels as the streaming blocks under the same seed, and is \
    far faster, but has no stream to look at.

    The settings are those of the mappers, the Fading MAC, Power Control and the Rapp PA. One that \
    is 'auto' is the scheme's own, as is a Waveform of None. So the back-off is 3.3 dB for chirps \
    and the amplifier is linear for the rest; None is always linear. Cell Radius places the \
    devices at random, in place of Distances. Threads of None uses all cores.

    For CSC-Fast, also choose it as the Learning block's Preset. Only schemes with an energy \
    detector send energies, or take several Antennas.

    For a scheme of your own, type FILE.py:NAME as the Scheme; running the flowgraph then runs \
    that file.

    The settings of the channel, the impairments, the amplifier and the cell can change while \
    running, from the next round on.

file_format: 1
