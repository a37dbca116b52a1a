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

  /// The name of the last one picked, if it is of that kind; otherwise empty.
  std::string last(scene::Item::Kind kind) const {
    return !items_.empty() && items_.back().kind == kind ? items_.back().name : "";
  }
  std::string body() const { return last(scene::Item::body); }
  std::string joint() const { return last(scene::Item::joint); }

  void clear() { items_.clear(); }
  void set(scene::Item item) { items_ = {std::move(item)}; }
  void set_all(std::vector<scene::Item> items) { items_ = std::move(items); }
  /// Selects it alone; or with `also`, adds it to the selection or takes it out.
  void pick(scene::Item item, bool also) {
    const auto is_same = [&](const scene::Item& other) {
      // A whole body and one of its copies are, but two copies are not.
      return other.kind == item.kind && (other.name == item.name || other.name == item.source() ||
                                         other.source() == item.name);
    };
    if (!also) items_.clear();
    if (std::erase_if(items_, is_same) == 0) items_.push_back(std::move(item));
  }

 private:
  std::vector<scene::Item> items_;
};

}  // namespace impactlab::ui
