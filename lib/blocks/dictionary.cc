// SPDX-License-Identifier: GPL-3.0-or-later

#include "dictionary.h"

#include <unordered_map>

namespace gr::aircomp {
namespace {

/// The symbol for a string literal. Interning it for each burst would show in the profile.
const pmt::pmt_t& symbol(const char* literal)
{
    thread_local std::unordered_map<const char*, pmt::pmt_t> symbols;
    pmt::pmt_t& known = symbols[literal];
    if (!known)
        known = pmt::intern(literal);
    return known;
}

} // namespace

dictionary_writer& dictionary_writer::add(const char* name, const pmt::pmt_t& value)
{
    d_dictionary = pmt::acons(symbol(name), value, d_dictionary);
    return *this;
}

dictionary_reader::dictionary_reader(const pmt::pmt_t& dictionary, const char* what) : d_what(what)
{
    dsp::require(pmt::is_dict(dictionary), "{} must hold a dictionary", what);
    d_entries.reserve(16);
    for (pmt::pmt_t rest = dictionary; pmt::is_pair(rest); rest = pmt::cdr(rest)) {
        const pmt::pmt_t entry = pmt::car(rest);
        d_entries.emplace_back(pmt::car(entry), pmt::cdr(entry));
    }
}

void dictionary_reader::operator()(const char* name, uint64_t& value) const
{
    const pmt::pmt_t& entry = at(name);
    dsp::require(pmt::is_integer(entry) ? pmt::to_long(entry) >= 0 : pmt::is_uint64(entry),
                 "\"{}\" in {} must be a whole number from 0 up", name, d_what);
    value = pmt::to_uint64(entry);
}

void dictionary_reader::operator()(const char* name, bool& value) const
{
    uint64_t number;
    (*this)(name, number);
    value = number != 0;
}

void dictionary_reader::operator()(const char* name, double& value) const
{
    const pmt::pmt_t& entry = at(name);
    dsp::require((pmt::is_real(entry) || pmt::is_integer(entry)) &&
                     std::isfinite(pmt::to_double(entry)),
                 "\"{}\" in {} must be a finite number", name, d_what);
    value = pmt::to_double(entry);
}

void dictionary_reader::operator()(const char* name, std::string& value) const
{
    const pmt::pmt_t& entry = at(name);
    dsp::require(pmt::is_symbol(entry), "\"{}\" in {} must be a symbol", name, d_what);
    value = pmt::symbol_to_string(entry);
}

const pmt::pmt_t* dictionary_reader::find(const char* name) const
{
    const pmt::pmt_t& wanted = symbol(name);
    for (const auto& [key, value] : d_entries)
        if (key == wanted)
            return &value;
    return nullptr;
}

const pmt::pmt_t& dictionary_reader::at(const char* name) const
{
    const pmt::pmt_t* value = find(name);
    dsp::require(value != nullptr, "{} lacks \"{}\"", d_what, name);
    return *value;
}

} // namespace gr::aircomp
