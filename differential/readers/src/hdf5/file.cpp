#include "hdf5/file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ddl/limits.hpp"
#include "format/strings.hpp"
#include "halfulp/catalogue.hpp"
#include "halfulp/names.hpp"

namespace halfulp::hdf5 {
namespace {

/// A type does not say what its top exponent means. HDF5's predefined types mean the OCP formats,
/// and any other is taken as libhdf5 takes it, by IEEE 754's rules.
std::optional<Format> format_of(const NumberField::Bits& bits) {
  if (!bits.is_readable) return std::nullopt;
  const std::string name = bits.is_float
                               ? fmt::format("custom:e={},m={},bias={}", bits.exponent_bits,
                                             bits.mantissa_bits, bits.bias)
                               : fmt::format("{}{}", bits.is_signed ? 'i' : 'u', bits.precision);
  try {
    const Format format = parse_format(name);
    for (const Format& named : {f8e4m3fn, f6e3m2fn, f6e2m3fn, f4e2m1fn, tf32}) {
      if (named.exponent_bits == format.exponent_bits &&
          named.mantissa_bits == format.mantissa_bits && named.bias == format.bias)
        return named;
    }
    return format;
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

ddl::Field field_of(const NumberField& number) {
  const NumberField::Bits& bits = number.bits;
  const auto format = format_of(bits);
  const std::string description =
      bits.is_float ? fmt::format("a {}-bit float with {} exponent bits and a bias of {}",
                                  bits.precision, bits.exponent_bits, bits.bias)
                    : fmt::format("a {}-bit integer", bits.precision);
  return {.member = number.member,
          .type_name = format ? format_name(*format) : description,
          .format = format,
          .width = format ? format->width() : static_cast<int>(bits.precision),
          .per_element = number.per_element,
          .is_variable = number.is_variable,
          .is_integer = !bits.is_float};
}

}  // namespace

/// Walks the hard links, depth first and in the order of their names.
class File::Lister {
 public:
  explicit Lister(File& file) : file_(file) {}

  Contents list() {
    visit("/", file_.host_.ask<Identity>({.path = "/"}, ""));
    while (!pending_.empty()) {
      const std::string path = std::move(pending_.back());
      pending_.pop_back();
      attempt(path, [&] {
        if (path.size() > ddl::most_path_bytes) ddl::fail("its path is over the limit of 64 KiB");
        visit(path, file_.host_.ask<Identity>({.path = path}, path));
      });
    }
    return std::move(contents_);
  }

 private:
  void attempt(const std::string& name, const std::function<void()>& action) {
    try {
      action();
    } catch (const TooNew& error) {
      contents_.left_out[name] = error.cause().text();
    } catch (const InputError& error) {
      contents_.errors.push_back(error);
    } catch (const std::invalid_argument& error) {
      contents_.errors.emplace_back(Location{file_.name_, 0, name}, cause_of(error));
    }
  }

  void visit(const std::string& path, const Identity& identity) {
    if (const auto [first, is_new] = first_names_.emplace(identity.token, path); !is_new) {
      contents_.links[path] = first->second;
      return;
    }
    if (identity.is_dataset) add_entry({.path = path});
    const std::string all_attributes = path + "@*";
    attempt(all_attributes, [&] {
      for (const std::string& name : file_.host_.ask<std::vector<std::string>>(
               {Request::Kind::attributes, path}, all_attributes))
        add_entry({.path = path, .attribute = name});
    });
    if (identity.is_group) add_links(path);
  }

  void add_links(const std::string& group) {
    const auto links = file_.host_.ask<std::vector<Link>>({Request::Kind::links, group}, group);
    for (std::size_t index = links.size(); index-- > 0;) {
      const Link& link = links[index];
      const std::string path = ddl::join_path(group, link.name);
      if (link.kind == Link::Kind::hard) pending_.push_back(path);
      if (link.kind == Link::Kind::soft) contents_.links[path] = ddl::join_path(group, link.target);
      if (link.kind == Link::Kind::external)
        contents_.left_out[path] = "verify does not follow its link to " + quote(link.target);
    }
  }

  void add_entry(const ddl::Object& object) {
    attempt(object.name(), [&] {
      const auto description = file_.host_.ask<Description>(
          file_.request_for(Request::Kind::description, object), object.name());
      Entry entry{.object = object,
                  .elements = ddl::Selection(description.shape).size(),
                  .why_unreadable = description.why_unreadable,
                  .is_sparse = description.is_sparse,
                  .lacks_fill = description.lacks_fill};
      entry.object.shape = description.shape;
      for (const NumberField& number : description.fields)
        entry.type.fields.push_back(field_of(number));
      ddl::multiply_counts(entry.elements, entry.type.floats_per_element());
      contents_.entries.push_back(std::move(entry));
    });
  }

  File& file_;
  Contents contents_;
  std::vector<std::string> pending_;
  std::map<std::string, std::string> first_names_;  // By token.
};

Contents File::list() { return Lister(*this).list(); }

Request File::request_for(Request::Kind kind, const ddl::Object& object) const {
  return {kind, object.path, object.attribute.has_value(), object.attribute.value_or(""),
          numbers_ == Numbers::floats_and_integers};
}

std::vector<ElementRange> File::written_ranges(const Entry& entry) {
  return host_.ask<std::vector<ElementRange>>(request_for(Request::Kind::written, entry.object),
                                              entry.object.name());
}

Batch File::read(const Entry& entry, std::uint64_t first, std::uint64_t most) {
  Request request = request_for(Request::Kind::numbers, entry.object);
  request.first = first;
  request.most = most;
  auto batch = host_.ask<Batch>(request, entry.object.name());
  const auto is_stray = [&](const Batch::Tag& tag) {
    return tag.field >= entry.type.fields.size();
  };
  if (batch.elements == 0 || batch.elements > most || batch.tags.size() != batch.codes.size() ||
      std::ranges::any_of(batch.tags, is_stray) ||
      (!entry.type.is_variable() &&
       batch.codes.size() != batch.elements * entry.type.floats_per_element()))
    throw InputError({name_, 0, entry.object.name()},
                     "it changed while it was read, or is damaged");
  return batch;
}

Batch BatchReader::read(std::uint64_t first, std::uint64_t end) {
  constexpr std::uint64_t least_numbers = 1 << 10;
  constexpr std::uint64_t most_numbers = 1 << 20;
  if (first != next_ || most_ == 0) {
    const std::uint64_t numbers = std::max<std::uint64_t>(entry_.type.floats_per_element(), 1);
    most_ = entry_.type.is_variable() ? 1 : std::max<std::uint64_t>(least_numbers / numbers, 1);
  }
  Batch batch = file_.read(entry_, first, std::min(most_, end - first));
  next_ = first + batch.elements;
  const std::uint64_t numbers = std::max<std::uint64_t>(batch.codes.size() / batch.elements, 1);
  most_ = std::clamp<std::uint64_t>(most_numbers / numbers, 1, 4 * most_);
  return batch;
}

}  // namespace halfulp::hdf5
