#include "converters/engine.hpp"

#include <array>

#include "halfulp/bulk.hpp"
#include "halfulp/scalar.hpp"
#include "halfulp/text.hpp"
#include "impl/elements.hpp"

namespace halfulp {

oracle::Answer ask_oracle(const Conversion& conversion, const Request& request) {
  const Conversion applied = request.applied_to(conversion);
  if (const auto* bits = std::get_if<std::uint64_t>(&request.input))
    return oracle::convert(applied, *bits, request.index);
  return oracle::convert_text(applied, std::get<std::string_view>(request.input), request.index);
}

Engine oracle_engine(const Conversion& conversion) {
  return {"oracle",
          [conversion](const Request& request) { return ask_oracle(conversion, request).result; }};
}

Engine scalar_engine(const Conversion& conversion) {
  return {"scalar", [conversion](const Request& request) {
            const Conversion applied = request.applied_to(conversion);
            if (const auto* bits = std::get_if<std::uint64_t>(&request.input))
              return convert(applied, *bits, request.index);
            return convert_text(applied, std::get<std::string_view>(request.input), request.index);
          }};
}

Engine bulk_engine(const Conversion& conversion) {
  const auto run = [converter = Converter(conversion)](const Request& request) {
    using Element = std::array<std::byte, sizeof(std::uint64_t)>;
    const Conversion& own = converter.conversion();
    Element in{};
    Element out{};
    store_element(in.data(), own.from.element_size(), 0, std::get<std::uint64_t>(request.input));
    if (request.random) {
      Element random{};
      store_element(random.data(), detail::unsigned_integer(own.random.bits).element_size(), 0,
                    *request.random);
      converter.convert_with_random(in.data(), out.data(), 1, random.data());
    } else {
      converter.convert(in.data(), out.data(), 1, request.index);
    }
    return Result{load_element(out.data(), own.to.element_size(), 0)};
  };
  return {.name = "bulk", .run = run, .gives_flags = false};
}

std::vector<Engine> production_engines(const Conversion& conversion) {
  std::vector<Engine> engines = {scalar_engine(conversion)};
  if (conversion.from != decimal) engines.push_back(bulk_engine(conversion));
  return engines;
}

}  // namespace halfulp
