id: aircomp_waveform
label: Waveform
category: '[AirComp]'
flags: [show_id, not_dsp, disable_bypass, python]

parameters:
-   id: sample_rate
    label: Sample Rate (Hz)
    dtype: real
    default: 20e6
-   id: fft_size
    label: FFT Size
    dtype: int
    default: '64'
    hide: part
-   id: subcarriers
    label: Subcarriers
    dtype: int
    default: '54'
-   id: oversampling
    label: Oversampling
    dtype: int
    default: '4'
-   id: prefix
    label: Cyclic Prefix (samples)
    dtype: int
    default: '16'
    hide: part
-   id: sweep
    label: Sweep (subcarriers)
    category: Votes
    dtype: raw
    default: None
    hide: part
-   id: votes_per_symbol
    label: Votes per Symbol
    category: Votes
    dtype: int
    default: '2'
    hide: part
-   id: guard
    label: Guard (bins)
    category: Votes
    dtype: raw
    default: None
    hide: part
-   id: lead
    label: Lead (bins)
    category: Votes
    dtype: raw
    default: None
    hide: part
-   id: ramp
    label: Ramp (samples)
    category: Bursts
    dtype: int
    default: '2'
    hide: part
-   id: advance
    label: Window Advance (samples)
    category: Bursts
    dtype: int
    default: '3'
    hide: part
-   id: padding
    label: Padding (samples)
    category: Bursts
    dtype: int
    default: '16'
    hide: part
-   id: burst_symbols
    label: Longest Burst (symbols)
    category: Bursts
    dtype: int
    default: '256'
    hide: part

value: |-
    ${ aircomp.Waveform(sample_rate=sample_rate, fft_size=fft_size, subcarriers=subcarriers,
        oversampling=oversampling, prefix=prefix, sweep=sweep, votes_per_symbol=votes_per_symbol,
        guard=guard, lead=lead, ramp=ramp, advance=advance, padding=padding,
        burst_symbols=burst_symbols) }

asserts:
- ${ 1 <= sample_rate <= 1e12 }
- ${ 1 <= subcarriers <= fft_size <= 32768 }
- ${ 1 <= oversampling <= 64 }
- ${ 0 <= ramp <= prefix <= fft_size }
- ${ 0 <= advance <= prefix - ramp }
- ${ ramp <= padding <= 65536 }
- ${ burst_symbols >= 1 }

templates:
    imports: from gnuradio import aircomp
    # The names are quoted, or Companion would take them for variables that this one depends on.
    var_make: |-
        self.${id} = ${id} = aircomp.Waveform(**{
            'sample_rate': ${sample_rate},
            'fft_size': ${fft_size},
            'subcarriers': ${subcarriers},
            'oversampling': ${oversampling},
            'prefix': ${prefix},
            'sweep': ${sweep or None},
            'votes_per_symbol': ${votes_per_symbol},
            'guard': ${guard or None},
            'lead': ${lead or None},
            'ramp': ${ramp},
            'advance': ${advance},
            'padding': ${padding},
            'burst_symbols': ${burst_symbols},
        })

documentation: |-
    The numerology that both ends of a link share. Give its ID to each block's Waveform parameter. \
    The defaults are those of the chirp paper.

    Lengths count samples at the sample rate. Streams run Oversampling times faster: a QT GUI \
    sink's rate is this block's ID followed by .stream_rate.

    Votes (CSC-MV only): a chirp sweeps over Sweep subcarriers; None is 8/9 of them. Guard is the \
    number of empty bins after each chirp; None is the most that fit. The energy windows open Lead bins early; None is \
    a quarter of the guard.

    Bursts: neighbouring symbols overlap by Ramp. The receiver opens its window early by Window \
    Advance. Padding is the silence at each end of a burst.

file_format: 1
