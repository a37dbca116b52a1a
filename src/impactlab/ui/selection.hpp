#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "impactlab/scene/item.hpp"

namespace impactlab::ui {

/// What the user has picked, by name, so that it holds across variants and restarts.
class Selection {
 public:
  /// In the order of picking.
  const std::vector<scene::Item>& items() const { return items_; }
  bool contains(const scene::Item& item) const { return std::ranges::count(items_, item) > 0; }

  /// The name of the last one picked, if it is of that kind; otherwise empty.
  std::string last(scene::Item::Kind kind) const {
    return !items_.empty() && items_.back().kind == kind ? items_.back().name : "";
  }
  std::string body() const { return last(scene::Item::body); }
  std::string joint() const { return last(scene::Item::joint); }

  void clear() { items_.clear(); }
  void set(scene::Item item) { items_ = {std::move(item)}; }
  void set_all(std::vector<scene::Item> items) { items_ = std::move(items); }
  void toggle(scene::Item item) {
    if (std::erase(items_, item) == 0) items_.push_back(std::move(item));
  }

 private:
  std::vector<scene::Item> items_;
};

}  // namespace impactlab::ui
