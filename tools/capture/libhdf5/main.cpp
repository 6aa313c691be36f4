// Captures the real libhdf5's conversions into the working folder. It shares no code with the rest
// of halfulp, so neither its inputs nor its outputs can inherit a fault from there.

#include <exception>
#include <fstream>
#include <iostream>

#include "captures.hpp"

namespace halfulp::capture {
namespace {

void save(const std::string& path, const std::string& text) {
  std::ofstream file(path, std::ios::binary);
  file << text;
  file.close();
  if (!file) throw std::runtime_error("cannot write " + path);
}

void capture_all() {
  const std::vector<FloatType> small_types = {{"f4e2m1", "H5T_FLOAT_F4E2M1", H5T_FLOAT_F4E2M1},
                                              {"f6e2m3", "H5T_FLOAT_F6E2M3", H5T_FLOAT_F6E2M3},
                                              {"f6e3m2", "H5T_FLOAT_F6E3M2", H5T_FLOAT_F6E3M2},
                                              {"f8e4m3", "H5T_FLOAT_F8E4M3", H5T_FLOAT_F8E4M3},
                                              {"f8e5m2", "H5T_FLOAT_F8E5M2", H5T_FLOAT_F8E5M2}};
  const std::vector<FloatType> two_byte_types = {
      {"f16le", "H5T_IEEE_F16LE", H5T_IEEE_F16LE},
      {"f16be", "H5T_IEEE_F16BE", H5T_IEEE_F16BE},
      {"bf16le", "H5T_FLOAT_BFLOAT16LE", H5T_FLOAT_BFLOAT16LE},
      {"bf16be", "H5T_FLOAT_BFLOAT16BE", H5T_FLOAT_BFLOAT16BE}};
  save("codes.json", capture_decoding("codes", small_types));
  std::vector<FloatType> all_types = small_types;
  for (const FloatType& type : two_byte_types) {
    save("codes-" + type.name + ".json", capture_decoding("codes-" + type.name, {type}));
    all_types.push_back(type);
  }
  save("narrow-f32.inputs.json", capture_narrowing<float>("narrow-f32", all_types));
  save("narrow-f64.inputs.json", capture_narrowing<double>("narrow-f64", all_types));
}

}  // namespace
}  // namespace halfulp::capture

int main() {
  try {
    halfulp::capture::capture_all();
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "capture_libhdf5: " << error.what() << '\n';
    return 1;
  }
}
