id: aircomp_survey_server
label: Survey Server
category: '[AirComp]/Radios'
flags: [python]

parameters:
-   id: settings
    label: Radio
    dtype: raw
    default: aircomp.RadioSettings(scheme='csc-mean', quorum=10)
    hide: part
-   id: edges
    label: Bin Edges
    dtype: raw
    default: range(11)
-   id: threshold
    label: Alarm Threshold
    dtype: real
    default: '8'
-   id: at_least
    label: Alarm At Least (sensors)
    dtype: int
    default: '1'
-   id: standard_error
    label: Standard Error (sensors)
    dtype: real
    default: '0.08'
    hide: part
-   id: surveys_per_second
    label: Pace (surveys/s)
    dtype: real
    default: '2'
    hide: part
-   id: surveys
    label: Surveys
    dtype: int
    default: '0'
    hide: ${ 'none' if surveys else 'part' }

inputs:
-   domain: message
    id: aggregate

outputs:
-   domain: message
    id: model
-   domain: message
    id: histogram
    optional: true
-   domain: message
    id: mean
    optional: true
-   domain: message
    id: median
    optional: true
-   domain: message
    id: maximum
    optional: true
-   domain: message
    id: count
    optional: true
-   domain: message
    id: alarm
    optional: true

asserts:
- ${ at_least >= 1 }
- ${ standard_error > 0 }
- ${ surveys_per_second >= 0 }
- ${ surveys >= 0 }

templates:
    imports: from gnuradio import aircomp
    make: |-
        aircomp.survey_server(
            settings=${settings},
            edges=${edges},
            threshold=${threshold},
            at_least=${at_least},
            standard_error=${standard_error},
            surveys_per_second=${surveys_per_second},
            surveys=${surveys},
        )
    callbacks:
    - set_threshold(${threshold})
    - set_at_least(${at_least})

documentation: |-
    A Simulated Survey without its sensors, which takes the Learner's place at a Server Node. Each \
    sensor is a Survey Reading block at a Device Node, with the same Bin Edges.

    Radio is the ID of a Radio Settings block. Set its Scheme to CSC-Mean, and its Quorum to the \
    number of devices. The other parameters and the results are those of Simulated Survey.

file_format: 1
