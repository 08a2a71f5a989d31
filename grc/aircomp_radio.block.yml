id: aircomp_radio
label: Radio
category: '[AirComp]'
flags: [show_id, not_dsp, disable_bypass, python]

parameters:
-   id: frequency_hz
    label: Frequency (Hz)
    dtype: real
    default: '0'
-   id: scheme
    label: Scheme
    dtype: string
    default: csc-mv
    options: [csc-mv, sgma, csc-fast, csc-mean, fsk-mv, ppm-mv]
    option_labels: [CSC-MV, SGMA, CSC-Fast, CSC-Mean, FSK-MV, PPM-MV]
-   id: waveform
    label: Waveform
    dtype: raw
    default: aircomp.Waveform(sample_rate=2e6, oversampling=2)
    hide: part
-   id: devices
    label: Devices
    dtype: int
    default: '10'
-   id: antennas
    label: Server's Antennas
    dtype: int
    default: '1'
    hide: ${ 'none' if antennas != 1 else 'all' if scheme == 'sgma' else 'part' }
-   id: seed
    label: Seed
    dtype: int
    default: '1'
    hide: part
-   id: transmit_level_db
    label: Level over Full Scale (dB)
    dtype: real
    default: '-12'
    hide: part
-   id: repetitions
    label: Repetitions
    category: Votes
    dtype: raw
    default: '''auto'''
    hide: ${ 'all' if repetitions == 'auto' and scheme == 'sgma' else 'part' }
-   id: abstain_below
    label: Abstain Below
    category: Votes
    dtype: raw
    default: '''auto'''
    hide: ${ 'all' if abstain_below == 'auto' and scheme == 'sgma' else 'part' }
-   id: phase_draws
    label: Phase Draws
    category: Votes
    dtype: raw
    default: '''auto'''
    hide: ${ 'all' if phase_draws == 'auto' and scheme == 'sgma' else 'part' }
-   id: soft
    label: Soft Votes
    category: Votes
    dtype: enum
    default: auto
    options: [auto, 'True', 'False']
    option_labels: [The scheme's, 'Yes', 'No']
    hide: ${ 'all' if soft == 'auto' and scheme == 'sgma' else 'part' }
-   id: bound
    label: Bound
    category: Votes
    dtype: raw
    default: '''auto'''
    hide: ${ 'all' if bound == 'auto' and scheme == 'sgma' else 'part' }
-   id: beacon_delay_s
    label: Beacon Delay (s)
    category: Timing
    dtype: real
    default: '0.02'
    hide: part
-   id: reply_delay_s
    label: Reply Delay (s)
    category: Timing
    dtype: real
    default: '0.05'
    hide: part
-   id: address
    label: Server Address
    category: Control Link
    dtype: string
    default: tcp://127.0.0.1:5620
    hide: part
-   id: key_folder
    label: Key Folder
    category: Control Link
    dtype: string
    default: ''
    hide: part
-   id: deadline_s
    label: Deadline (s)
    category: Control Link
    dtype: real
    default: '10'
    hide: part
-   id: quorum
    label: Quorum
    category: Control Link
    dtype: raw
    default: None
    hide: part
-   id: patience_s
    label: Patience (s)
    category: Control Link
    dtype: raw
    default: '600'
    hide: part
-   id: channel
    label: Channel
    category: Sum Player
    dtype: string
    default: epa
    options: [awgn, flat, rician, epa, eva, etu]
    option_labels: [AWGN, Flat Rayleigh, Flat Rician, EPA, EVA, ETU]
    hide: part
-   id: snr_db
    label: SNR (dB)
    category: Sum Player
    dtype: raw
    default: None
    hide: part

# Only a run checks the frequency, so that a flowgraph without one still compiles.
value: |-
    ${ aircomp.RadioSettings(frequency_hz=frequency_hz, scheme=scheme, devices=devices,
        antennas=antennas) }

asserts:
- ${ frequency_hz >= 0 }
- ${ 1 <= devices <= 100000 }
- ${ 1 <= antennas <= 32 }
- ${ antennas == 1 or scheme != 'sgma' }
- ${ -100 <= transmit_level_db <= 0 }
- ${ 0.005 <= beacon_delay_s <= 10 }
- ${ 0.005 <= reply_delay_s <= 10 }
- ${ deadline_s > 0 }
- ${ quorum is None or 1 <= quorum <= devices }
- ${ patience_s is None or patience_s > 0 }

templates:
    imports: from gnuradio import aircomp
    # The names are quoted, or Companion would take them for variables that this one depends on.
    var_make: |-
        self.${id} = ${id} = aircomp.radio_settings(${waveform}, **{
            'frequency_hz': ${frequency_hz},
            'scheme': ${scheme},
            'devices': ${devices},
            'antennas': ${antennas},
            'seed': ${seed},
            'repetitions': ${repetitions},
            'abstain_below': ${abstain_below},
            'phase_draws': ${phase_draws},
            'soft': ${ repr(soft) if soft == 'auto' else soft },
            'bound': ${bound or None},
            'transmit_level_db': ${transmit_level_db},
            'beacon_delay_s': ${beacon_delay_s},
            'reply_delay_s': ${reply_delay_s},
            'address': ${address},
            'key_folder': ${key_folder} or None,
            'deadline_s': ${deadline_s},
            'quorum': ${quorum or None},
            'patience_s': ${patience_s or None},
            'channel': ${channel},
            'snr_db': ${snr_db or None},
        })

documentation: |-
    What the nodes on real radios share. Give its ID to a Server Node, Device Node, Sum Player or \
    Preamble Server. The server turns away a device whose frequency, scheme, votes, waveform, number \
    of devices, seed or reply delay differs from its own.

    Frequency is the carrier that the radios are tuned to. At 0 the flowgraph ends before it opens \
    a radio. The level is a burst's mean power. The Server Node has an input for each of the \
    Server's Antennas, whose energies it adds up; a device has one antenna.

    Votes: 'auto' is the scheme's own. The Waveform sets the votes a symbol, so give it 9 for \
    CSC-Fast and 27 for FSK-MV.

    Timing: raise Beacon Delay if the server's sink prints L, and Reply Delay if a device's does.

    Control Link: an address other than this host's loopback needs a Key Folder, made by \
    `aircomp keys`. A round waits until the Deadline for missing devices, and then goes on with a \
    Quorum; None is over half. A device ends with an error when its server has been gone \
    for the Patience; None waits for ever.

    Sum Player: the simulated channel and noise of that block. docs/hardware.md is the guide.

file_format: 1
