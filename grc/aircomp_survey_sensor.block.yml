id: aircomp_survey_sensor
label: Survey Reading
category: '[AirComp]/Radios'
flags: [python]

parameters:
-   id: reading
    label: Reading
    dtype: real
    default: '0'
-   id: edges
    label: Bin Edges
    dtype: raw
    default: range(11)
-   id: device
    label: Device
    dtype: int
    default: '0'

inputs:
-   domain: message
    id: model

outputs:
-   domain: message
    id: update

asserts:
- ${ device >= 0 }
- ${ edges[0] <= reading <= edges[-1] }

templates:
    imports: from gnuradio import aircomp
    make: aircomp.survey_sensor(reading=${reading}, edges=${edges}, device=${device})
    callbacks:
    - set_reading(${reading})

documentation: |-
    One sensor of a Survey Server, which takes the place of Edge Devices at a Device Node. Give it \
    the server's Bin Edges, and the node's Device.

    Reading lies from the first to the last edge. It can change while running, and counts from the \
    next survey on.

file_format: 1
