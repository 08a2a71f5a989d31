# Made by scripts/generate from tools/declared/templates/amplifier.yml. Don't edit it.
id: aircomp_amplifier
label: Amplifier
category: '[AirComp]/Air'
flags: [python]
parameters:
- id: waveform
  label: Waveform
  dtype: raw
  default: aircomp.Waveform()
  hide: part
- id: amplifier
  label: Amplifier
  dtype: string
  default: rapp
  options: [rapp, saleh]
  option_labels: [Rapp, Saleh]
  hide: none
- id: smoothness
  label: Smoothness
  dtype: real
  default: '3'
  hide: ${ ('none' if smoothness != 3 else 'part') if amplifier in ('rapp',) or smoothness != 3 else 'all'
    }
- id: saleh_phase_deg
  label: Saleh Phase (°)
  dtype: real
  default: '22.5'
  hide: ${ ('none' if saleh_phase_deg != 22.5 else 'part') if amplifier in ('saleh',) or saleh_phase_deg
    != 22.5 else 'all' }
- id: saturation
  label: Saturation (amplitude)
  dtype: real
  default: '1'
  hide: ${ ('none' if saturation != 1 else 'part') }
- id: seed
  label: Seed
  dtype: int
  default: '1'
  hide: part
inputs:
- domain: stream
  dtype: complex
outputs:
- domain: stream
  dtype: complex
templates:
  imports: from gnuradio import aircomp
  make: |-
    aircomp.amplifier(
        waveform=${waveform},
        amplifier=${amplifier},
        smoothness=${smoothness},
        saleh_phase_deg=${saleh_phase_deg},
        saturation=${saturation},
        seed=${seed},
    )
  callbacks:
  - |-
    set(**{
        'amplifier': ${amplifier},
        'smoothness': ${smoothness},
        'saleh_phase_deg': ${saleh_phase_deg},
        'saturation': ${saturation},
    })
documentation: |-
  Any model of a power amplifier. It has a gain of 1 for weak signals, and its output is at most \
  Saturation. For Rapp's model, the Rapp PA is faster.

  Put Power Control before it to set an output back-off, and give that the same Amplifier and \
  settings. They can change while running, from the next round on. Waveform and Seed matter only \
  to a model that depends on time or chance.
asserts:
- ${ 0.1 <= smoothness <= 1e6 }
- ${ -180 <= saleh_phase_deg <= 180 }
- ${ 1e-6 <= saturation <= 1e6 }
- ${ 0 <= seed < 9223372036854775808 }
file_format: 1
