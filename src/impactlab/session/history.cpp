#include "impactlab/session/history.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "impactlab/scene/settings.hpp"

namespace impactlab::session {

void History::push(Edit edit, bool continues) {
  undone_.clear();
  if (continues && !done_.empty() && done_.back().label == edit.label) {
    done_.back().after = std::move(edit.after);
    done_.back().effect = std::max(done_.back().effect, edit.effect);
    return;
  }
  if (done_.size() == depth) done_.erase(done_.begin());
  done_.push_back(std::move(edit));
}

std::optional<Edit> History::undo() {
  if (done_.empty()) return std::nullopt;
  Edit reversed = undone_.emplace_back(std::move(done_.back()));
  done_.pop_back();
  std::swap(reversed.before, reversed.after);
  return reversed;
}

std::optional<Edit> History::redo() {
  if (undone_.empty()) return std::nullopt;
  done_.push_back(std::move(undone_.back()));
  undone_.pop_back();
  return done_.back();
}

std::vector<scene::Override> differences(const scene::Scene& from, const scene::Scene& to) {
  std::map<std::string, scene::Value> old_values;
  for (scene::Setting& setting : scene::settings(from, "")) {
    old_values.emplace(std::move(setting.key), std::move(setting.value));
  }
  // Clearing goes first, since stating one of two keys that say the same clears the other.
  std::vector<scene::Override> changes;
  std::vector<scene::Override> stated;
  for (const scene::Setting& setting : scene::settings(to, "")) {
    const auto old = old_values.find(setting.key);
    const bool is_new = old == old_values.end();
    if (is_new ? !setting.parameter.live : old->second == setting.value) continue;
    const bool clears = !is_new && std::holds_alternative<std::monostate>(setting.value);
    (clears ? changes : stated)
        .push_back({setting.key, scene::to_toml(setting.parameter, setting.value)});
  }
  changes.insert(changes.end(), stated.begin(), stated.end());
  return changes;
}

}  // namespace impactlab::session
