# Made by scripts/generate from tools/declared/templates/matched_filter_aggregator.yml. Don't edit it.
id: aircomp_matched_filter_aggregator
label: Matched-Filter Aggregator
category: '[AirComp]/Receiver'
flags: [python]
parameters:
- id: waveform
  label: Waveform
  dtype: raw
  default: aircomp.Waveform()
  hide: part
- id: payload
  label: Payload
  dtype: enum
  default: value
  options: [value, sign]
  option_labels: [Values, Signs]
- id: unbiased
  label: Unbiased
  dtype: bool
  default: 'True'
  options: ['True', 'False']
  option_labels: ['Yes', 'No']
  hide: ${ 'part' if payload == 'value' else 'all' }
- id: scramble
  label: Scramble
  dtype: bool
  default: 'False'
  options: ['True', 'False']
  option_labels: ['Yes', 'No']
  hide: ${ 'none' if scramble else 'part' }
- id: seed
  label: Seed
  dtype: int
  default: '1'
  hide: ${ 'part' if scramble else 'all' }
inputs:
- domain: stream
  dtype: complex
- domain: message
  id: gain
outputs:
- domain: message
  id: aggregate
templates:
  imports: from gnuradio import aircomp
  make: |-
    aircomp.matched_filter_aggregator(
        waveform=${waveform},
        payload='${payload}',
        scramble=${scramble},
        unbiased=${unbiased},
        seed=${seed},
    )
documentation: |-
  Demodulates the sum of the devices' analog symbols, and scales it to their mean. For the \
  payload Signs it gives the signs of the sum. Unbiased also divides by the mean gain of the \
  fading.

  Payload, Scramble and Seed must equal the Analog Mapper's, whose gain port connects to this \
  one's. Waveform is the ID of the Waveform block that the whole chain shares.
asserts:
- ${ 0 <= seed < 9223372036854775808 }
file_format: 1
