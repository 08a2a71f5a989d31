id: aircomp_device_node
label: Device Node
category: '[AirComp]/Radios'
flags: [python]

parameters:
-   id: settings
    label: Radio
    dtype: raw
    default: aircomp.RadioSettings()
    hide: part
-   id: device
    label: Device
    dtype: int
    default: '0'
-   id: out
    label: Memory Folder
    dtype: string
    default: ''
    hide: ${ 'none' if out else 'part' }

inputs:
-   domain: message
    id: update
-   domain: stream
    label: rx
    dtype: complex
-   domain: message
    id: async_msgs
    optional: true

outputs:
-   domain: message
    id: model
-   domain: stream
    label: tx
    dtype: complex

asserts:
- ${ 0 <= device < settings.devices }

templates:
    imports: from gnuradio import aircomp
    make: aircomp.device_node(settings=${settings}, device=${device}, out=${out} or None)

documentation: |-
    Puts one device on the air, between Edge Devices and a USRP. It answers the Server Node's \
    beacon with timed bursts, corrected for its own clock's error, and ends with the server's last \
    round. Set the USRP Sink's TSB tag name to packet_len.

    Radio is the ID of a Radio Settings block. Device is its number, from 0: give Edge Devices the \
    same as First Device, with a Count of 1. Connect the sink's async_msgs to have late bursts \
    counted.

    If the scheme's encoder has a memory, the Memory Folder keeps it through a restart.

file_format: 1
