// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/aircomp/dsp/types.h>

#include <optional>
#include <vector>

namespace gr::aircomp::dsp {

/// The samples that `interpolate` reads on either side.
constexpr size_t interpolation_reach = 16;

/// Appends the signal's values at `count` places that lie `fraction` after those of the samples.
void interpolate(const complex* samples, size_t count, double fraction, std::vector<complex>& to);

/// Finds by how much a filter has delayed known samples, through any gain and noise. Each delay is
/// judged on the same received samples, so one burst isn't taken for another that resembles it.
class delay_search
{
public:
    /// `oversampling` says how many neighbouring samples count as one observation.
    delay_search(std::vector<complex> received, size_t oversampling);

    /// Whether they are plainly those from `sent` on. It reads one more sample on either side.
    bool confirms(const complex* sent) const;

    /// By how many samples they come late, given `reach` more sent samples on either side. It is 0
    /// unless the evidence against that is strong, so noise moves nothing. It is empty if their
    /// spectrum was mirrored.
    std::optional<long> delay(const complex* sent, size_t reach) const;

    /// What is left of their delay, in sixteenths that add up to less than a sample. It stays at
    /// `assumed` unless the evidence against that is strong. It interpolates the sent samples.
    double fraction(const complex* sent, double assumed) const;

private:
    double share(const complex* sent) const;

    /// The share of the received energy that the sent samples explain, from their correlation.
    double share(double squared_correlation, double sent_energy) const;

    /// The log-likelihood ratio, against noise alone, of explaining that share.
    double evidence(double share) const;

    /// The normalised correlation at each lag, the latest arrival first.
    std::vector<complex> correlate(const complex* sent, size_t lags, bool mirrored) const;

    /// The largest share that any frequency shift explains, with no delay.
    double shifted_share(const complex* sent) const;

    /// The lag that fits best whatever the frequency shift. Noise upsets it sooner.
    long lag_at_any_shift(const complex* sent, size_t reach) const;

    std::vector<complex> d_received;
    double d_energy;
    size_t d_oversampling;
};

} // namespace gr::aircomp::dsp
