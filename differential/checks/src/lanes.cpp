#include "checks/lanes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "call_plan.hpp"
#include "checks/probes.hpp"
#include "halfulp/catalogue.hpp"
#include "halfulp/detail/round.hpp"

namespace halfulp {
namespace {

class LaneSurveyor {
 public:
  LaneSurveyor(Subject& converter, const Conversion& conversion, std::vector<std::uint64_t> inputs,
               Judge* judge)
      : converter_(converter), conversion_(conversion), inputs_(std::move(inputs)), judge_(judge) {}

  LaneSurvey run() {
    survey_.result_lanes.resize(lanes_);
    std::iota(survey_.result_lanes.begin(), survey_.result_lanes.end(), 0);
    find_order();
    for (std::size_t done = 0; done < inputs_.size(); done += most_calls) {
      const auto some =
          std::span(inputs_).subspan(done, std::min(most_calls, inputs_.size() - done));
      const auto outputs = in_all_lanes(some).put_to(converter_);
      alone_.insert(alone_.end(), outputs.begin(), outputs.end());
    }
    for (std::size_t lane = 0; lane < lanes_; ++lane) join_group(lane);
    const CallPlan plan(
        conversion_, inputs_, lanes_,
        converter_.takes_random() ? CallPlan::Randomness::by_input : CallPlan::Randomness::none);
    for (std::uint64_t done = 0; done < plan.size(); done += most_calls)
      compare_with_alone(plan.calls(done, std::min<std::uint64_t>(done + most_calls, plan.size())));
    return survey_;
  }

 private:
  static constexpr std::size_t most_calls = 1 << 16;

  [[nodiscard]] Calls in_all_lanes(std::span<const std::uint64_t> inputs) const {
    Calls calls{lanes_};
    for (const std::uint64_t input : inputs) {
      calls.inputs.insert(calls.inputs.end(), lanes_, input);
      if (converter_.takes_random())
        calls.random.insert(calls.random.end(), lanes_,
                            detail::random_at(conversion_.random, input));
    }
    return calls;
  }

  /// Numbers that nearly every format holds, so that no rounding, stochastic or not, moves them.
  void find_order() {
    const auto bits_of = [&](std::string_view number) {
      return oracle::convert_text({decimal, conversion_.from}, number).result.bits;
    };
    for (const char* other : {"2", "4", "0"}) {
      if (find_order_with(bits_of("1"), bits_of(other))) return;
    }
  }

  /// Changes one lane at a time. Returns whether each change moved one result, and no two the same.
  bool find_order_with(std::uint64_t usual, std::uint64_t changed) {
    Calls calls = in_all_lanes(std::vector<std::uint64_t>(lanes_ + 1, usual));
    for (std::size_t lane = 0; lane < lanes_; ++lane) calls.inputs[lane * lanes_ + lane] = changed;
    const std::vector<std::uint64_t> outputs = calls.put_to(converter_);
    const auto unchanged = std::span(outputs).last(lanes_);
    std::vector<std::size_t> order;
    for (std::size_t lane = 0; lane < lanes_; ++lane) {
      for (std::size_t result = 0; result < lanes_; ++result) {
        if (outputs[lane * lanes_ + result] != unchanged[result]) order.push_back(result);
      }
      if (order.size() != lane + 1) return false;
    }
    if (!std::ranges::is_permutation(order, survey_.result_lanes)) return false;
    const auto moved = std::ranges::mismatch(order, survey_.result_lanes).in2;
    if (moved != survey_.result_lanes.end()) {
      const std::uint64_t* call = &outputs[*moved * lanes_];
      survey_.swapped = {changed, call[order[*moved]], call[*moved], order_sentence(order)};
    }
    survey_.result_lanes = order;
    return true;
  }

  [[nodiscard]] std::string order_sentence(const std::vector<std::size_t>& order) const {
    std::string from;
    std::string to;
    for (std::size_t lane = 0; lane < lanes_; ++lane) {
      from += fmt::format(" {}", lane);
      to += fmt::format(" {}", order[lane]);
    }
    const bool is_reversed = std::ranges::is_sorted(order, std::greater());
    return fmt::format("the results of lanes{} come out in lanes{}{}", from, to,
                       is_reversed ? ", the reverse of the stated lane order" : "");
  }

  bool are_same(std::uint64_t input, std::uint64_t a, std::uint64_t b) {
    if (a == b || judge_ == nullptr) return a == b;
    return are_same_answer(*judge_, {.input = input, .index = input}, a, b);
  }

  [[nodiscard]] std::string difference_text(std::uint64_t input, std::uint64_t usual,
                                            std::string_view where, std::uint64_t other,
                                            std::string_view elsewhere) const {
    const auto [in, out] = converter_.sizes();
    const auto result_text = [out](std::uint64_t bits) {
      return bits == undefined_output ? "x" : fmt::format("0x{:0{}x}", bits, 2 * out);
    };
    return fmt::format("0x{:0{}x} gives {} {}, but {} {}", input, 2 * in, result_text(usual), where,
                       result_text(other), elsewhere);
  }

  void join_group(std::size_t lane) {
    for (std::vector<std::size_t>& group : survey_.groups) {
      const auto answers = [&](std::size_t i) {
        return std::pair(alone_[i * lanes_ + group[0]], alone_[i * lanes_ + lane]);
      };
      std::size_t i = 0;
      while (i < inputs_.size() && are_same(inputs_[i], answers(i).first, answers(i).second)) ++i;
      if (i == inputs_.size()) {
        group.push_back(lane);
        return;
      }
      if (survey_.unlike) continue;
      const auto [usual, other] = answers(i);
      survey_.unlike = {inputs_[i], usual, other,
                        difference_text(inputs_[i], usual, fmt::format("in lane {}", group[0]),
                                        other, fmt::format("in lane {}", lane))};
    }
    survey_.groups.push_back({lane});
  }

  void compare_with_alone(const Calls& calls) {
    const std::vector<std::uint64_t> outputs = calls.put_to(converter_);
    survey_.values += outputs.size();
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const std::uint64_t input = calls.inputs[i];
      const std::size_t lane = survey_.result_lanes[i % lanes_];
      const auto row =
          static_cast<std::size_t>(std::ranges::lower_bound(inputs_, input) - inputs_.begin());
      const std::uint64_t usual = alone_[row * lanes_ + lane];
      const std::uint64_t other = outputs[i - i % lanes_ + lane];
      if (survey_.swapped && outputs[i] != other) ++survey_.swapped->count;
      if (are_same(input, usual, other)) continue;
      if (!survey_.cross_talk)
        survey_.cross_talk = {input, usual, other,
                              difference_text(input, usual, "beside copies of itself", other,
                                              calls.place_of(i, converter_.sizes().in))};
      ++survey_.cross_talk->count;
    }
  }

  Subject& converter_;
  Conversion conversion_;
  std::vector<std::uint64_t> inputs_;
  Judge* judge_;
  std::size_t lanes_ = converter_.lanes();
  std::vector<std::uint64_t> alone_;  // By input, and then by lane of the results.
  LaneSurvey survey_;
};

}  // namespace

LaneSurvey survey_lanes(Subject& converter, const Conversion& conversion,
                        std::vector<std::uint64_t> inputs, Judge* judge) {
  std::ranges::sort(inputs);
  inputs.erase(std::unique(inputs.begin(), inputs.end()), inputs.end());
  return LaneSurveyor(converter, conversion, std::move(inputs), judge).run();
}

}  // namespace halfulp
