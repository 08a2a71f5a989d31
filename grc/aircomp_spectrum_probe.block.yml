id: aircomp_spectrum_probe
label: Spectrum Probe
category: '[AirComp]/Probes'
flags: [python]

parameters:
-   id: bins
    label: Bins
    dtype: int
    default: '1024'
-   id: snapshot_samples
    label: Snapshot (samples)
    dtype: int
    default: '32768'
    hide: part
-   id: updates_per_second
    label: Updates (1/s)
    dtype: real
    default: '10'
    hide: part

inputs:
-   domain: stream
    dtype: complex

outputs:
-   domain: message
    id: spectrum
    optional: true

asserts:
- ${ bins >= 2 }
- ${ bins <= snapshot_samples <= 2**24 }
- ${ updates_per_second >= 0 }

templates:
    imports: from gnuradio import aircomp
    make: |-
        aircomp.spectrum_probe(
            bins=${bins},
            snapshot_samples=${snapshot_samples},
            updates_per_second=${updates_per_second},
        )

documentation: |-
    Measures the power in each of Bins frequencies, in dB, by Welch's method with Hann windows. \
    The powers add up to the stream's mean power.

    It takes any stream and ignores tags. It measures Snapshot consecutive samples, skips the \
    stream for a while so as to give at most Updates results a second, and measures again. With \
    Updates at 0 it measures everything, and slows the chain to its own pace.

    Connect spectrum, which runs from the lowest frequency to the highest, to a QT GUI Time Sink \
    of type Float Message. A Function Probe can call level().

file_format: 1
