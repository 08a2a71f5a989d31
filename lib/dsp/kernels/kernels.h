// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/types.h>

/// The loops that touch every sample or vote, each compiled for several instruction sets and chosen
/// at run time. An element's result never depends on its place in a call or on its address, which
/// is what makes streams identical at any chunk size. Outputs may be inputs, unless stated.
namespace gr::aircomp::dsp::kernels {

/// Rows of a matrix or table are padded with zeros to a multiple of this many elements.
inline constexpr size_t row_multiple = 8;

// arithmetic.cc

/// out = gain * in
void scale(const complex* in, float gain, size_t count, complex* out);

/// out = factor * in
void turn(const complex* in, complex factor, size_t count, complex* out);

/// out = a * b
void multiply(const complex* a, const complex* b, size_t count, complex* out);

/// sum += a * b
void multiply_add(const complex* a, const complex* b, size_t count, complex* sum);

/// out = in * phasors * common
void rotate(const complex* in, const complex* phasors, complex common, size_t count, complex* out);

/// The sum of |in|^2.
float energy(const complex* in, size_t count);

/// out = in / |in|, conjugated; 1 where in is 0.
void cancel_phase(const complex* in, size_t count, complex* out);

/// sums[i % period] += in[i]^2, in double precision.
void add_squares(const float* in, size_t count, size_t period, double* sums);

/// sums[i] += in[i] * weights[i % period]
void add_weighted(const float* in, size_t count, const float* weights, size_t period, float* sums);

// hardware.cc

/// out = direct * in + image * conj(in) + constant
void mix(
    const complex* in, complex direct, complex image, complex constant, size_t count, complex* out);

/// Holds each rail within `most` either way.
void clip(const complex* in, float most, size_t count, complex* out);

/// Takes each rail to the nearest of `levels` steps either way. If `symmetric`, they are the odd
/// multiples of half a step, and 0 stays 0.
void quantize(
    const complex* in, float step, float levels, bool symmetric, size_t count, complex* out);

/// out = in * exp(i * radians)
void modulate_phase(const complex* in, const float* radians, size_t count, complex* out);

/// out[n] = the sum over k of taps[k] * in[n + length - 1 - k]. `out` must not overlap `in`.
void convolve(const complex* in, const float* taps, size_t length, size_t count, complex* out);
void convolve(const float* in, const float* taps, size_t length, size_t count, float* out);

inline constexpr size_t interpolation_taps = 8;

/// Adds four points for each of `count` samples, from in[3] on, by Lagrange's polynomial through
/// the nearest eight. `count` is a multiple of 16.
void add_interpolated(const float* in, size_t count, float* sums);

// rows.cc

inline constexpr size_t max_sparse_size = 256;

/// out = matrix * in, for a square matrix stored as padded columns, provided that at most `most` of
/// `in` are not zero. Otherwise it returns false and leaves `out`, which must not be `in`.
bool sparse_product(
    const complex* columns, const complex* in, size_t size, size_t most, complex* out);

/// One device's part in add_table_rows().
struct table_term {
    const complex* table;
    const complex* weights;  ///< a padded row
    const uint32_t* offsets; ///< into the table, one a symbol, and valid ones up to a multiple of 8
};

/// For each symbol, sums[symbol] += the sum over terms of weights * (the row at offsets[symbol]).
void add_table_rows(
    const table_term* terms, size_t count, size_t symbols, size_t width, complex* sums);

/// The same where `weights` has one number for each symbol.
void add_turned_rows(
    const table_term* terms, size_t count, size_t symbols, size_t width, complex* sums);

// votes.cc

/// The parts of a vote's code; see vote_alphabet.
inline constexpr uint8_t code_phase = 3, code_side = 4, code_silent = 8;

/// Turns random bytes into the codes of the values' signs; a zero keeps its random sign.
/// Returns whether all values are finite.
bool encode_votes(const float* values, size_t count, uint8_t* codes);

/// The largest |value|, or NaN if there is one.
float largest_magnitude(const float* values, size_t count);

/// sums[i] += values[i], or with `signs` its sign.
void add_values(const float* values, size_t count, bool signs, double* sums);

inline constexpr size_t max_letter_votes = 10;

/// How a symbol's codes make a number: as digits, the first lowest, each without its `shared` low
/// bits. The first code's low bits go below them all, and the whole is multiplied by `stride`.
struct spelling {
    size_t votes;
    uint32_t base, shared, stride;
};

void read_letters(const uint8_t* codes, size_t symbols, spelling spelling, uint32_t* out);

// rapp.cc

/// out = Rapp(drive * in)
void rapp(
    const complex* in, float drive, float saturation, float smoothness, size_t count, complex* out);

// random.cc

/// Two words for each counter from `counter` on. `out` has room up to a multiple of 64 counters.
void random_words(uint64_t key, uint64_t counter, size_t count, uint32_t* out);

/// Adds one circular Gaussian number of the given rms for each counter from `counter` on.
void add_gaussian(uint64_t key, uint64_t counter, float rms, size_t count, complex* samples);

} // namespace gr::aircomp::dsp::kernels
