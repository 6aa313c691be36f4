#include "reports/safetensors.hpp"

#include "halfulp/catalogue.hpp"
#include "reports/documents.hpp"

namespace halfulp {

std::string safetensors_file(const std::vector<NamedArray>& arrays,
                             const std::map<std::string, std::string>& metadata) {
  constexpr std::size_t length_bytes = 8;
  Document header = {{"__metadata__", metadata}};
  std::string data;
  for (const auto& [name, values] : arrays) {
    const char* const half = values.format == bf16 ? "BF16" : "F16";
    header[name] = {{"dtype", values.format == f32 ? "F32" : half},
                    {"shape", values.shape},
                    {"data_offsets", {data.size(), data.size() + values.bytes.size()}}};
    data.append(values.bytes.begin(), values.bytes.end());
  }
  std::string text = header.dump();
  // Loaders that map the file want the data aligned.
  text.append((length_bytes - text.size() % length_bytes) % length_bytes, ' ');
  std::string file;
  for (std::size_t byte = 0; byte < length_bytes; ++byte)
    file.push_back(static_cast<char>(std::uint64_t{text.size()} >> (8 * byte)));
  return file + text + data;
}

}  // namespace halfulp
