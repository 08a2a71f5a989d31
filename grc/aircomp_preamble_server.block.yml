id: aircomp_preamble_server
label: Preamble Server
category: '[AirComp]/Radios'
flags: [python]

parameters:
-   id: settings
    label: Radio
    dtype: raw
    default: aircomp.RadioSettings()
    hide: part
-   id: out
    label: Log Folder
    dtype: string
    default: ''
    hide: ${ 'none' if out else 'part' }
-   id: record
    label: Record
    dtype: bool
    default: 'False'
    hide: ${ 'none' if record else 'part' }

inputs:
-   domain: message
    id: model
-   domain: stream
    label: rx
    dtype: complex

outputs:
-   domain: message
    id: aggregate
-   domain: message
    id: timing
    optional: true
-   domain: message
    id: offset
    optional: true
-   domain: message
    id: power
    optional: true
-   domain: message
    id: diagnostics
    optional: true

asserts:
- ${ out or not record }

templates:
    imports: from gnuradio import aircomp
    make: aircomp.preamble_server(settings=${settings}, out=${out} or None, record=${record})

documentation: |-
    A Server Node that only listens, on any radio. It sends each model to a Sum Player over the \
    control link, finds the player's bursts by their beacons, and removes their carrier offset.

    Its parameters and ports are those of the Server Node, with the player as the one device. It \
    takes one antenna.

file_format: 1
