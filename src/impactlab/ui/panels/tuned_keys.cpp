#include "impactlab/ui/panels/tuned_keys.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "impactlab/analysis/numeric_key.hpp"
#include "impactlab/ui/gui.hpp"
#include "impactlab/ui/number_field.hpp"

namespace impactlab::ui {
namespace {

bool is_one_number(const scene::Setting& setting) {
  return setting.parameter.kind == scene::Kind::number ||
         setting.parameter.kind == scene::Kind::integer;
}

scene::Range usual_range(const scene::Parameter& parameter) {
  return parameter.slider.high > parameter.slider.low ? parameter.slider : parameter.range;
}

}  // namespace

TunedKeyList::Row* TunedKeyList::add(const scene::Scene& scene, const std::string& key,
                                     std::string label) {
  if (const auto known = std::ranges::find(rows_, key, &Row::key); known != rows_.end())
    return &*known;
  const std::vector<scene::Setting> found = scene::settings(scene, key);
  if (found.size() != 1 || !is_one_number(found[0]) || !found[0].parameter.used) return nullptr;
  return &rows_.emplace_back(
      Row{key, std::move(label), found[0].parameter, usual_range(found[0].parameter)});
}

void TunedKeyList::suggest(const scene::Scene& scene, const TrialSetup& setup) {
  rows_.clear();
  if (setup.subject().empty()) return;
  const auto key_of = [&](int axis) {
    return fmt::format("{}.velocity.{}", setup.launcher(), axis);
  };
  glm::dvec3 velocity{0};
  for (int axis = 0; axis < 3; ++axis)
    velocity[axis] = analysis::present_value(scene, key_of(axis)).value_or(0);
  const double reach = std::max(std::ceil(glm::length(velocity) * 0.6), 4.0);
  for (int axis = 0; axis < 3; ++axis) {
    if (Row* added = add(scene, key_of(axis), fmt::format("Velocity {}", "XYZ"[axis]))) {
      added->range = {std::round(velocity[axis]) - reach, std::round(velocity[axis]) + reach};
      added->on = setup.is_launched() || setup.charge().empty();
    }
  }
  if (Row* added = setup.charge().empty() ? nullptr : add(scene, setup.charge(), "Charge")) {
    const double now = analysis::present_value(scene, setup.charge()).value_or(1);
    const scene::Range allowed = added->parameter.range;
    added->range = {std::max(now / 4, allowed.low), std::min(now * 4, allowed.high)};
    added->on = !setup.is_launched();
  }
  if (Row* added = add(scene, setup.table() + ".restitution", "Restitution"))
    added->range = {0, 0.9};
  add(scene, setup.table() + ".friction", "Friction");
  add(scene, setup.table() + ".rolling_friction", "Rolling friction");
}

void TunedKeyList::draw(const scene::Scene& scene, const TrialSetup& setup) {
  for (Row& each : rows_) {
    const IdScope scope(each.key);
    toggle(each.label, each.on, each.key);
    if (!each.on) continue;
    const scene::Parameter& parameter = each.parameter;
    const scene::Range dragged = usual_range(parameter);
    ImGui::Indent(em(1));
    const NumberField field{.slider = {dragged.low, dragged.high, parameter.unit,
                                       parameter.logarithmic, parameter.whole},
                            .least = parameter.range.low,
                            .most = parameter.range.high,
                            .width = (ImGui::GetContentRegionAvail().x - text_width("to")) / 2 -
                                     ImGui::GetStyle().ItemSpacing.x};
    if (const NumberEdit edit = number_field(each.label + " from", each.range.low, field);
        edit.changed)
      each.range.low = edit.value;
    ImGui::SameLine();
    ImGui::AlignTextToFramePadding();
    text("to", colors::muted);
    ImGui::SameLine();
    if (const NumberEdit edit = number_field(each.label + " to", each.range.high, field);
        edit.changed)
      each.range.high = edit.value;
    ImGui::Unindent(em(1));
  }
  std::string key;
  if (!picker_.draw("keys", key, "Add another key",
                    [&] { return keys_to_pick(scene, is_one_number, setup.table()); }))
    return;
  analysis::numeric_setting(scene, key, {key});
  Row* added = add(scene, key, key);
  if (added == nullptr) throw files::InputError(key + " is not one number that has an effect");
  added->on = true;
}

std::vector<analysis::TunedKey> TunedKeyList::keys(const scene::Scene& scene) const {
  std::vector<analysis::TunedKey> chosen;
  for (const Row& each : rows_) {
    if (!each.on) continue;
    chosen.push_back(analysis::TunedKey::parse(
        fmt::format("{}={}:{}", each.key, each.range.low, each.range.high), scene));
  }
  return chosen;
}

std::string TunedKeyList::label_of(const std::string& key) const {
  const auto found = std::ranges::find(rows_, key, &Row::key);
  return found != rows_.end() ? found->label : key;
}

}  // namespace impactlab::ui
