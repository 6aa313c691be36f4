#pragma once

// The models that a diagnosis can arrive at, how they neighbour each other, and which are simple.

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/fault_model.hpp"
#include "sample.hpp"

namespace halfulp::diagnosis {

/// An exact conversion, with every key stated.
struct Basis {
  Keys keys;
  Conversion conversion;
  std::vector<std::string_view> changed;  ///< The keys that differ from the declared ones.
  const Conversion* declared = nullptr;   ///< Null if no target was declared.
  std::size_t serial = 0;
  bool has_unknown_bits = false;
  bool leaves_open = true;           ///< No preset fixes the unspecified cases.
  bool leaves_negative_open = true;  ///< Nor does a `negative` key fix that one.
};

struct Hypothesis {
  const Basis* basis = nullptr;
  std::vector<const Fault*> faults = {};  ///< In the library's order.

  [[nodiscard]] const Conversion& conversion() const { return basis->conversion; }
  [[nodiscard]] bool depends_on_order() const;
  [[nodiscard]] bool has_formats_of(const Conversion& other) const {
    return conversion().from == other.from && conversion().to == other.to;
  }

  friend bool operator==(const Hypothesis&, const Hypothesis&) = default;
  friend bool operator<(const Hypothesis& a, const Hypothesis& b) {
    return a.basis == b.basis ? a.faults < b.faults : a.basis->serial < b.basis->serial;
  }
};

/// One way in which a hypothesis departs from what was declared: a key or a fault.
struct Departure {
  std::string_view key;
  const Fault* fault = nullptr;
  Hypothesis without;

  [[nodiscard]] bool is_of_format() const { return key == "from" || key == "to"; }
};

enum class Agreement : std::uint8_t { exact, unspecified, none };

/// A hypothesis that is ready to be compared with rows.
class Predictor {
 public:
  explicit Predictor(const Hypothesis& hypothesis, Arithmetic arithmetic = Arithmetic::quick);

  [[nodiscard]] const FaultModel& model() const { return model_; }

  /// Whether any output would do for `operand`, to which the model gave `answer`.
  [[nodiscard]] bool leaves_open(const Operand& operand, const oracle::Answer& answer) const;

  /// `answer` is the model's.
  [[nodiscard]] Agreement compare(const Row& row, const oracle::Answer& answer) const;
  [[nodiscard]] Agreement compare(const Row& row) const {
    return compare(row, model_.predict(row.operand(), row.history));
  }
  [[nodiscard]] bool explains(const Row& row) const { return compare(row) != Agreement::none; }

  /// Stops once it has more than `most`.
  [[nodiscard]] Rows misses(const Rows& rows, std::size_t most = SIZE_MAX) const;

 private:
  [[nodiscard]] oracle::Answer faultless(const Conversion& conversion,
                                         const Operand& operand) const;
  [[nodiscard]] bool shows_result(const Row& row, const Result& result) const;

  const Basis& basis_;
  FaultModel model_;
  std::vector<FaultModel> to_neighbours_;  // Where the random bits are unknown.
  Arithmetic arithmetic_;
};

class HypothesisSpace {
 public:
  explicit HypothesisSpace(const Sample& sample) : sample_(sample) {}

  [[nodiscard]] Hypothesis declared() { return {basis_for(sample_.keys())}; }
  [[nodiscard]] Hypothesis with_formats(const Hypothesis& start, const Format& from,
                                        const Format& to);

  /// Another value for one key. Never another format.
  [[nodiscard]] std::vector<Hypothesis> key_changes(const Hypothesis& start);

  /// One more fault, or another form of one that it has.
  [[nodiscard]] std::vector<Hypothesis> fault_additions(const Hypothesis& start) const;

  [[nodiscard]] std::vector<Departure> departures(const Hypothesis& hypothesis);

  /// Lower is simpler. Two keys cost less than a fault, so a fault never does a key's work.
  [[nodiscard]] int cost(const Hypothesis& hypothesis) const;

  void allow_order_dependence(bool allowed) { allows_order_ = allowed; }

 private:
  const Basis* basis_for(const Keys& keys);
  std::vector<const Basis*> find_neighbours(const Basis& basis);
  [[nodiscard]] int target_cost(const Hypothesis& hypothesis) const;

  const Sample& sample_;
  std::map<std::string, Basis> bases_;
  std::map<const Basis*, std::vector<const Basis*>> neighbours_;
  bool allows_order_ = true;
};

}  // namespace halfulp::diagnosis
