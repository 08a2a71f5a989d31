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
- id: saleh_alpha_a
  label: Saleh Alpha A
  dtype: real
  default: '2.1587'
  hide: ${ ('none' if saleh_alpha_a != 2.1587 else 'part') if amplifier in ('saleh',) or saleh_alpha_a
    != 2.1587 else 'all' }
- id: saleh_beta_a
  label: Saleh Beta A
  dtype: real
  default: '1.1517'
  hide: ${ ('none' if saleh_beta_a != 1.1517 else 'part') if amplifier in ('saleh',) or saleh_beta_a !=
    1.1517 else 'all' }
- id: saleh_alpha_phi
  label: Saleh Alpha Phi (rad)
  dtype: real
  default: '4.0033'
  hide: ${ ('none' if saleh_alpha_phi != 4.0033 else 'part') if amplifier in ('saleh',) or saleh_alpha_phi
    != 4.0033 else 'all' }
- id: saleh_beta_phi
  label: Saleh Beta Phi
  dtype: real
  default: '9.104'
  hide: ${ ('none' if saleh_beta_phi != 9.104 else 'part') if amplifier in ('saleh',) or saleh_beta_phi
    != 9.104 else 'all' }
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
        saleh_alpha_a=${saleh_alpha_a},
        saleh_beta_a=${saleh_beta_a},
        saleh_alpha_phi=${saleh_alpha_phi},
        saleh_beta_phi=${saleh_beta_phi},
        saturation=${saturation},
        seed=${seed},
    )
  callbacks:
  - |-
    set(**{
        'amplifier': ${amplifier},
        'smoothness': ${smoothness},
        'saleh_alpha_a': ${saleh_alpha_a},
        'saleh_beta_a': ${saleh_beta_a},
        'saleh_alpha_phi': ${saleh_alpha_phi},
        'saleh_beta_phi': ${saleh_beta_phi},
        'saturation': ${saturation},
    })
documentation: |-
  Any model of a power amplifier. It has a gain of 1 for weak signals, and saturates at the \
  amplitude Saturation. Amplifier may also be a file from `aircomp fit-amplifier`, or a table of \
  AM/AM and AM/PM, and several with commas between them give each device its own. For Rapp's model, the Rapp PA is faster.

  Put Power Control before it to set an output back-off, and give that the same Amplifier and \
  settings. They can change while running, from the next round on. Waveform gives a model with \
  memory its sample rate, and Seed matters only to one that depends on chance.
asserts:
- ${ 0.1 <= smoothness <= 1e6 }
- ${ 1e-9 <= saleh_alpha_a <= 1e9 }
- ${ 1e-9 <= saleh_beta_a <= 1e9 }
- ${ -1e9 <= saleh_alpha_phi <= 1e9 }
- ${ 0 <= saleh_beta_phi <= 1e9 }
- ${ 1e-6 <= saturation <= 1e6 }
- ${ 0 <= seed < 9223372036854775808 }
file_format: 1
