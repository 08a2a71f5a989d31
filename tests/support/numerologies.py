"""Waveform settings for property tests."""

from hypothesis import strategies as st


@st.composite
def numerologies(draw):
    """Any small numerology, with many odd and prime sizes and short bursts."""
    fft_size = draw(st.sampled_from([7, 16, 17, 31, 45, 64, 67, 128, 131]))
    subcarriers = fft_size - draw(st.integers(0, fft_size - 2))
    prefix = draw(st.integers(0, min(fft_size, 24)))
    ramp = draw(st.integers(0, prefix))
    votes = draw(st.integers(1, min(7, subcarriers // 2)))
    widest = subcarriers // (2 * votes) - 1
    guard = widest - draw(st.integers(0, widest))
    return {
        "fft_size": fft_size,
        "subcarriers": subcarriers,
        "oversampling": draw(st.integers(1, 5)),
        "prefix": prefix,
        "ramp": ramp,
        "advance": draw(st.integers(0, prefix - ramp)),
        "padding": ramp + draw(st.integers(0, 5)),
        "burst_symbols": draw(st.integers(1, 5)),
        "sweep": subcarriers * draw(st.sampled_from([0.5, 0.89, 1])),
        "votes_per_symbol": votes,
        "guard": guard,
        "lead": draw(st.integers(0, guard)),
    }
