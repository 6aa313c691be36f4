#pragma once

#include <functional>
#include <map>
#include <type_traits>
#include <vector>

namespace halfulp::diagnosis {

/// A stable sort that works out each item's key once, in the items' order.
template <typename Item, typename KeyOf>
void sort_by(std::vector<Item>& items, KeyOf key_of) {
  std::multimap<std::invoke_result_t<KeyOf, const Item&>, Item> sorted;
  for (Item& item : items) {
    auto key = std::invoke(key_of, item);
    sorted.emplace(std::move(key), std::move(item));
  }
  items.clear();
  for (auto& [key, item] : sorted) items.push_back(std::move(item));
}

}  // namespace halfulp::diagnosis
