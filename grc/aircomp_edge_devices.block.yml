id: aircomp_edge_devices
label: Edge Devices
category: '[AirComp]/Round Sources'
flags: [python]

parameters:
-   id: settings
    label: Learning
    dtype: raw
    default: aircomp.LearningSettings()
    hide: part
-   id: first_device
    label: First Device
    dtype: int
    default: '0'
    hide: ${ 'none' if first_device else 'part' }
-   id: count
    label: Count
    dtype: raw
    default: None
    hide: ${ 'part' if count is None else 'none' }

inputs:
-   domain: message
    id: model

outputs:
-   domain: message
    id: update

asserts:
- ${ 0 <= first_device < settings.devices }
- ${ count is None or 1 <= count <= settings.devices - first_device }

templates:
    imports: from gnuradio import aircomp
    make: |-
        aircomp.edge_devices(
            settings=${settings},
            first_device=${first_device},
            count=${count or None},
        )

documentation: |-
    Holds the devices' data, and answers each model with one update that has a row of gradients \
    for each device.

    Learning is the ID of the Learning Settings block that the Learner also uses. The block plays \
    Count devices from First Device on; None is all the rest. Use several blocks to give groups of \
    devices different transmitters.

file_format: 1
