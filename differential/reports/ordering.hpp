#pragma once

#include <utility>
#include <vector>

namespace halfulp {

/// Keeps the order otherwise. GCC 12's std::stable_partition makes Clang warn of a deprecation.
template <typename Item, typename Predicate>
void move_to_front(std::vector<Item>& items, const Predicate& comes_first) {
  std::vector<Item> front;
  std::vector<Item> back;
  for (Item& item : items) (comes_first(item) ? front : back).push_back(std::move(item));
  for (Item& item : back) front.push_back(std::move(item));
  items = std::move(front);
}

}  // namespace halfulp
