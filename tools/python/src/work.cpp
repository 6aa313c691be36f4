#include "work.hpp"

namespace halfulp::python {

Work::Work(Keywords& keywords, nb::object on_progress) : on_progress_(std::move(on_progress)) {
  context_.corpus = keywords.text("corpus").value_or("");
  context_.threads = api::checked_threads(keywords.number("threads").value_or(1));
  context_.hosts.spelling = as_keywords;
  context_.progress = [this](std::string_view task, double share) {
    {
      const std::scoped_lock lock(mutex_);
      task_ = task;
      share_ = share;
    }
    poll();
  };
}

void Work::poll() {
  if (std::this_thread::get_id() != owner_ || Clock::now() - last_poll_ < between_polls) return;
  const auto [task, share] = [&] {
    const std::scoped_lock lock(mutex_);
    return std::pair(task_, share_);
  }();
  const nb::gil_scoped_acquire locked;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
  if (!on_progress_.is_none() && !task.empty()) on_progress_(to_str(task), share);
  last_poll_ = Clock::now();
}

}  // namespace halfulp::python
