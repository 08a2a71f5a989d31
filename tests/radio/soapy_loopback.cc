// SPDX-License-Identifier: GPL-3.0-or-later

// A SoapySDR driver for tests only. What one process sends, another receives through the named pipe
// `pipe`, with noise and `offset` cycles a sample added. Burst number `overflow` loses samples.

#include <SoapySDR/Device.hpp>
#include <SoapySDR/Formats.h>
#include <SoapySDR/Registry.hpp>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <complex>
#include <random>

namespace {

using sample = std::complex<float>;
using names = std::vector<std::string>;
using namespace SoapySDR;

class loopback final : public Device
{
public:
    explicit loopback(const Kwargs& arguments)
        : d_arguments(arguments), d_pipe(open(arguments.at("pipe").c_str(), O_RDWR))
    {
    }
    ~loopback() override { close(d_pipe); }

    size_t getNumChannels(int) const override { return 1; }
    names getStreamFormats(int, size_t) const override { return { SOAPY_SDR_CF32 }; }
    names listAntennas(int, size_t) const override { return { "A", "A_BALANCED" }; }
    RangeList getSampleRateRange(int, size_t) const override { return { { 1e5, 1e7 } }; }
    void setSampleRate(int, size_t, double rate) override { d_rate = rate; }
    double getSampleRate(int, size_t) const override { return d_rate; }
    Range getGainRange(int, size_t) const override { return { -12, 60 }; }
    void setGain(int, size_t, double gain_db) override { d_gain_db = gain_db; }

    Stream* setupStream(int, const std::string&, const std::vector<size_t>&, const Kwargs&) override
    {
        return reinterpret_cast<Stream*>(this);
    }

    int writeStream(
        Stream*, const void* const* buffers, size_t count, int& flags, long long, long) override
    {
        const auto* samples = static_cast<const sample*>(buffers[0]);
        for (size_t i = 0; i < count; ++i) {
            if (std::abs(samples[i]) > 1.001f || d_gain_db != -12)
                std::abort(); // beyond full scale, or not at the lowest gain
            d_burst.push_back(samples[i]);
        }
        if (flags & SOAPY_SDR_END_BURST) {
            size_t length = d_burst.size();
            move(write, &length, sizeof length);
            move(write, d_burst.data(), length * sizeof(sample));
            d_burst.clear();
        }
        return int(count);
    }

    int readStream(Stream*, void* const* buffers, size_t room, int&, long long&, long) override
    {
        if (d_read == d_burst.size())
            next_burst();
        if (d_bursts == number("overflow") && d_read > d_burst.size() / 2 && !d_has_overflowed) {
            d_has_overflowed = true;
            d_read += 500;
            return SOAPY_SDR_OVERFLOW;
        }
        const size_t count = std::min({ room, d_burst.size() - d_read, size_t{ 4096 } });
        const double turn = 2 * M_PI * number("offset");
        for (size_t i = 0; i < count; ++i, ++d_read)
            static_cast<sample*>(buffers[0])[i] =
                0.2f * d_burst[d_read] * sample(std::polar(1.0, turn * d_read)) +
                sample(0.01f + d_noise(d_random), d_noise(d_random));
        return int(count);
    }

private:
    /// Between bursts the clock only creeps, so that a busy computer misses no deadline.
    void next_burst()
    {
        pollfd waiting{ d_pipe, POLLIN, 0 };
        d_read = 0;
        d_burst.assign(101, 0);
        if (poll(&waiting, 1, 2) <= 0)
            return;
        size_t length;
        move(read, &length, sizeof length);
        d_burst.resize(length);
        move(read, d_burst.data(), length * sizeof(sample));
        ++d_bursts;
    }

    template <typename Call>
    void move(Call call, void* data, size_t bytes)
    {
        for (size_t done = 0; done < bytes;)
            done +=
                std::max<ssize_t>(0, call(d_pipe, static_cast<char*>(data) + done, bytes - done));
    }

    double number(const std::string& name) const { return std::stod(d_arguments.at(name)); }

    Kwargs d_arguments;
    int d_pipe, d_bursts = 0;
    double d_rate = 0, d_gain_db = 0;
    bool d_has_overflowed = false;
    std::vector<sample> d_burst;
    size_t d_read = 0;
    std::mt19937 d_random;
    std::uniform_real_distribution<float> d_noise{ -0.005f, 0.005f };
};

const Registry registry(
    "aircomp_loopback",
    [](const Kwargs& arguments) { return KwargsList{ arguments }; },
    [](const Kwargs& arguments) -> Device* { return new loopback(arguments); },
    SOAPY_SDR_ABI_VERSION);

} // namespace
