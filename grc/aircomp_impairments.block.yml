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
        iq_gain_db=${iq_gain_db},
        iq_phase_deg=${iq_phase_deg},
        seed=${seed},
        **(${own_settings or dict()}),
    )
  callbacks:
  - |-
    set(**{
        'iq_gain_db': ${iq_gain_db},
        'iq_phase_deg': ${iq_phase_deg},
    })
documentation: |-
  The flaws of the radios on one Side. Put the transmitter's between the OFDM Modulator and Power \
  Control, and the receiver's after the Fading MAC. Timing errors and carrier offsets are the \
  Fading MAC's.

  Each is off until one of its settings leaves its default. They can change while running, from \
  the next round on. Own Settings adds yours, as in {'impairments': [my_module.PhaseNoise()]}.
asserts:
- ${ -20 <= iq_gain_db <= 20 }
- ${ -90 < iq_phase_deg < 90 }
- ${ 0 <= seed < 9223372036854775808 }
file_format: 1
