#pragma once

#include <functional>

#include "converters/batch.hpp"

namespace halfulp {

/// A converter that is a function over buffers, in this process.
class FunctionConverter : public BatchConverter {
 public:
  using Function =
      std::function<void(const void* in, void* out, std::size_t count, std::uint64_t first_index)>;

  FunctionConverter(ElementSizes sizes, Function function)
      : BatchConverter(sizes), function_(std::move(function)) {}

  std::vector<std::uint64_t> convert(std::span<const std::uint64_t> inputs,
                                     std::uint64_t first_index,
                                     const Circumstances& circumstances) override;
  std::vector<OutputRun> convert_range(std::uint32_t first, std::uint64_t count) override;
  [[nodiscard]] bool allows(const Circumstances& circumstances) const override;
  [[nodiscard]] bool guards_output() const override { return true; }
  [[nodiscard]] bool has_written_astray() const override { return has_written_astray_; }

 private:
  Function function_;
  bool has_written_astray_ = false;
};

}  // namespace halfulp
