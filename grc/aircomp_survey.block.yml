id: aircomp_survey
label: Simulated Survey
category: '[AirComp]/Round Sources'
flags: [throttle, python]

parameters:
-   id: readings
    label: Readings
    dtype: raw
    default: list(range(10))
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
    id: update
-   domain: message
    id: model
    optional: true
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
        aircomp.survey_block(
            readings=${readings},
            edges=${edges},
            threshold=${threshold},
            at_least=${at_least},
            standard_error=${standard_error},
            surveys_per_second=${surveys_per_second},
            surveys=${surveys},
        )
    callbacks:
    - set_readings(${readings})
    - set_threshold(${threshold})
    - set_at_least(${at_least})

documentation: |-
    Finds the mean, median, maximum and histogram of the sensors' readings, and sounds a k-of-n \
    alarm. It plays the sensors and the server, like Sensors, around a Link or a chain that gives \
    means, such as CSC-Mean or SGMA. It measures how strongly each sensor arrives, and \
    evens that out.

    Readings has a number for each sensor, from the first to the last of the rising Bin Edges. \
    Alarm Threshold must be one of the edges. A survey averages rounds until its counts have the \
    Standard Error; at the default they are exact. Pace caps the rate of surveys; 0 is full speed. \
    With Surveys above 0, the flowgraph ends after that many.

    After each survey, histogram has a PDU with a count for each bin. The other results are pairs \
    of a name and a value, for a QT GUI Message Edit Box or LED Indicator. The median and the \
    maximum are true to half a bin. The count is of the readings at or above the threshold, and \
    the alarm is on if that is Alarm At Least or more.

    Readings and the alarm's settings can change while running. For an analog scheme built from \
    blocks, connect model to the Fading MAC.

file_format: 1
