# Made by scripts/generate from tools/declared/templates/impairments.yml. Don't edit it.
id: aircomp_impairments
label: Impairments
category: '[AirComp]/Air'
flags: [python]
parameters:
- id: side
  label: Side
  dtype: enum
  default: transmitter
  options: [transmitter, receiver]
  option_labels: [Transmitter, Receiver]
- id: waveform
  label: Waveform
  dtype: raw
  default: aircomp.Waveform()
  hide: part
- id: dac_bits
  label: DAC Bits
  dtype: raw
  default: None
  hide: ${ ('none' if dac_bits is not None else 'part') if side == 'transmitter' else 'all' }
- id: dac_headroom_db
  label: DAC Headroom (dB)
  dtype: raw
  default: None
  hide: ${ ('none' if dac_headroom_db is not None else 'part') if side == 'transmitter' else 'all' }
- id: clock_offset_ppm
  label: Clock Offset (ppm)
  dtype: real_vector
  default: '[]'
  hide: ${ ('none' if len(clock_offset_ppm) else 'part') if side == 'transmitter' else 'all' }
- id: clock_spread_ppm
  label: Clock Spread (ppm)
  dtype: real
  default: '0'
  hide: ${ ('none' if clock_spread_ppm != 0 else 'part') if side == 'transmitter' else 'all' }
- id: iq_gain_db
  label: IQ Gain (dB)
  dtype: real
  default: '0'
  hide: ${ ('none' if iq_gain_db != 0 else 'part') if side == 'transmitter' else 'all' }
- id: iq_phase_deg
  label: IQ Phase (°)
  dtype: real
  default: '0'
  hide: ${ ('none' if iq_phase_deg != 0 else 'part') if side == 'transmitter' else 'all' }
- id: leakage_dbc
  label: Carrier Leakage (dBc)
  dtype: raw
  default: None
  hide: ${ ('none' if leakage_dbc is not None else 'part') if side == 'transmitter' else 'all' }
- id: phase_noise_offsets_hz
  label: Phase Noise Offsets (Hz)
  dtype: real_vector
  default: '[]'
  hide: ${ ('none' if len(phase_noise_offsets_hz) else 'part') if side == 'transmitter' else 'all' }
- id: phase_noise_dbc_hz
  label: Phase Noise (dBc/Hz)
  dtype: real_vector
  default: '[]'
  hide: ${ ('none' if len(phase_noise_dbc_hz) else 'part') if side == 'transmitter' else 'all' }
- id: interferer
  label: Interferer
  dtype: file_open
  default: ''
  hide: ${ ('none' if interferer != '' else 'part') if side == 'receiver' else 'all' }
- id: sir_db
  label: SIR (dB)
  dtype: real
  default: '10'
  hide: ${ ('none' if sir_db != 10 else 'part') if side == 'receiver' else 'all' }
- id: interferer_offset_hz
  label: Interferer's Offset (Hz)
  dtype: real
  default: '0'
  hide: ${ ('none' if interferer_offset_hz != 0 else 'part') if side == 'receiver' else 'all' }
- id: interferer_bandwidth_hz
  label: Interferer's Bandwidth (Hz)
  dtype: raw
  default: None
  hide: ${ ('none' if interferer_bandwidth_hz is not None else 'part') if side == 'receiver' else 'all'
    }
- id: rx_phase_noise_offsets_hz
  label: Receiver's Phase Noise Offsets (Hz)
  dtype: real_vector
  default: '[]'
  hide: ${ ('none' if len(rx_phase_noise_offsets_hz) else 'part') if side == 'receiver' else 'all' }
- id: rx_phase_noise_dbc_hz
  label: Receiver's Phase Noise (dBc/Hz)
  dtype: real_vector
  default: '[]'
  hide: ${ ('none' if len(rx_phase_noise_dbc_hz) else 'part') if side == 'receiver' else 'all' }
- id: rx_iq_gain_db
  label: Receiver's IQ Gain (dB)
  dtype: real
  default: '0'
  hide: ${ ('none' if rx_iq_gain_db != 0 else 'part') if side == 'receiver' else 'all' }
- id: rx_iq_phase_deg
  label: Receiver's IQ Phase (°)
  dtype: real
  default: '0'
  hide: ${ ('none' if rx_iq_phase_deg != 0 else 'part') if side == 'receiver' else 'all' }
- id: rx_leakage_db
  label: Receiver's DC Offset (dB)
  dtype: raw
  default: None
  hide: ${ ('none' if rx_leakage_db is not None else 'part') if side == 'receiver' else 'all' }
- id: adc_bits
  label: ADC Bits
  dtype: raw
  default: None
  hide: ${ ('none' if adc_bits is not None else 'part') if side == 'receiver' else 'all' }
- id: adc_headroom_db
  label: ADC Headroom (dB)
  dtype: raw
  default: None
  hide: ${ ('none' if adc_headroom_db is not None else 'part') if side == 'receiver' else 'all' }
- id: devices
  label: Devices
  dtype: int
  default: '10'
  hide: none
- id: snr_db
  label: SNR (dB)
  dtype: raw
  default: '20'
  hide: ${ 'part' if side == 'receiver' or snr_db != 20 else 'all' }
- id: seed
  label: Seed
  dtype: int
  default: '1'
  hide: part
- id: own_settings
  label: Own Settings
  dtype: raw
  default: '{}'
  hide: ${ 'none' if own_settings else 'part' }
inputs:
- domain: stream
  dtype: complex
outputs:
- domain: stream
  dtype: complex
templates:
  imports: from gnuradio import aircomp
  make: |-
    aircomp.impairments(
        side='${side}',
        waveform=${waveform},
        dac_bits=${dac_bits or None},
        dac_headroom_db=${dac_headroom_db or None},
        clock_offset_ppm=${clock_offset_ppm or []},
        clock_spread_ppm=${clock_spread_ppm},
        iq_gain_db=${iq_gain_db},
        iq_phase_deg=${iq_phase_deg},
        leakage_dbc=${leakage_dbc or None},
        phase_noise_offsets_hz=${phase_noise_offsets_hz or []},
        phase_noise_dbc_hz=${phase_noise_dbc_hz or []},
        interferer=${interferer} or None,
        sir_db=${sir_db},
        interferer_offset_hz=${interferer_offset_hz},
        interferer_bandwidth_hz=${interferer_bandwidth_hz or None},
        rx_phase_noise_offsets_hz=${rx_phase_noise_offsets_hz or []},
        rx_phase_noise_dbc_hz=${rx_phase_noise_dbc_hz or []},
        rx_iq_gain_db=${rx_iq_gain_db},
        rx_iq_phase_deg=${rx_iq_phase_deg},
        rx_leakage_db=${rx_leakage_db or None},
        adc_bits=${adc_bits or None},
        adc_headroom_db=${adc_headroom_db or None},
        devices=${devices},
        snr_db=${snr_db or None},
        seed=${seed},
        **(${own_settings or dict()}),
    )
  callbacks:
  - |-
    set(**{
        'dac_bits': ${dac_bits or None},
        'dac_headroom_db': ${dac_headroom_db or None},
        'clock_offset_ppm': ${clock_offset_ppm or []},
        'clock_spread_ppm': ${clock_spread_ppm},
        'iq_gain_db': ${iq_gain_db},
        'iq_phase_deg': ${iq_phase_deg},
        'leakage_dbc': ${leakage_dbc or None},
        'phase_noise_offsets_hz': ${phase_noise_offsets_hz or []},
        'phase_noise_dbc_hz': ${phase_noise_dbc_hz or []},
        'interferer': ${interferer} or None,
        'sir_db': ${sir_db},
        'interferer_offset_hz': ${interferer_offset_hz},
        'interferer_bandwidth_hz': ${interferer_bandwidth_hz or None},
        'rx_phase_noise_offsets_hz': ${rx_phase_noise_offsets_hz or []},
        'rx_phase_noise_dbc_hz': ${rx_phase_noise_dbc_hz or []},
        'rx_iq_gain_db': ${rx_iq_gain_db},
        'rx_iq_phase_deg': ${rx_iq_phase_deg},
        'rx_leakage_db': ${rx_leakage_db or None},
        'adc_bits': ${adc_bits or None},
        'adc_headroom_db': ${adc_headroom_db or None},
    })
documentation: |-
  The flaws of the radios on one Side. Put the transmitter's between the OFDM Modulator and Power \
  Control, and the receiver's after the Fading MAC. Timing errors and carrier offsets are the \
  Fading MAC's, and so is shadowing. Give it the Fading MAC's Devices and SNR, for which the ADC \
  leaves room.

  Each is off until one of its settings leaves its default. They can change while running, from \
  the next round on. Own Settings adds yours, as in {'impairments': [my_module.PhaseNoise()]}.
asserts:
- ${ dac_bits is None or 1 <= dac_bits <= 24 }
- ${ dac_headroom_db is None or -40 <= dac_headroom_db <= 100 }
- ${ all(-500 <= each <= 500 for each in clock_offset_ppm) }
- ${ 0 <= clock_spread_ppm < 500 }
- ${ -20 <= iq_gain_db <= 20 }
- ${ -90 < iq_phase_deg < 90 }
- ${ leakage_dbc is None or -200 <= leakage_dbc <= 0 }
- ${ -100 <= sir_db <= 200 }
- ${ interferer_bandwidth_hz is None or 1 <= interferer_bandwidth_hz }
- ${ -20 <= rx_iq_gain_db <= 20 }
- ${ -90 < rx_iq_phase_deg < 90 }
- ${ rx_leakage_db is None or -200 <= rx_leakage_db <= 60 }
- ${ adc_bits is None or 1 <= adc_bits <= 24 }
- ${ adc_headroom_db is None or -40 <= adc_headroom_db <= 100 }
- ${ 1 <= devices <= 100000 }
- ${ snr_db is None or -150 <= snr_db }
- ${ 0 <= seed < 9223372036854775808 }
- ${ len(clock_offset_ppm) in (0, 1, devices) }
- ${ len(phase_noise_dbc_hz) == len(phase_noise_offsets_hz) }
- ${ len(rx_phase_noise_dbc_hz) == len(rx_phase_noise_offsets_hz) }
file_format: 1
