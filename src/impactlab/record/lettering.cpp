#include "impactlab/record/lettering.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "impactlab/frame/measure.hpp"
#include "impactlab/scene/settings.hpp"

namespace impactlab::record {
namespace {

constexpr std::size_t most_projectile_labels = 16;

std::string with_unit(std::string number, std::string_view unit) {
  if (!unit.empty()) number.append(unit.starts_with("°") ? "" : " ").append(unit);
  return number;
}

std::string number_text(double value) {
  if (value == std::round(value) || std::abs(value) >= 1000)
    return fmt::format("{:.0f}", value + 0.0);
  const int decimals = std::abs(value) >= 100 ? 1 : std::abs(value) >= 1 ? 2 : 3;
  return fmt::format("{:.{}f}", std::abs(value) < 5e-4 ? 0.0 : value, decimals);
}

std::string setting_text(const scene::Setting& setting) {
  if (const auto* flag = std::get_if<bool>(&setting.value)) return *flag ? "on" : "off";
  if (const auto* words = std::get_if<std::string>(&setting.value)) return *words;
  if (std::holds_alternative<std::monostate>(setting.value)) return "auto";
  const auto* number = std::get_if<double>(&setting.value);
  return with_unit(number != nullptr ? fmt::format("{:g}", *number)
                                     : scene::to_toml(setting.parameter, setting.value),
                   setting.parameter.unit);
}

std::string value_text(const std::string& key, const scene::Scene& scene,
                       const frame::Frame& frame) {
  const std::vector<scene::Setting> found = scene::settings(scene, key);
  if (!found.empty()) return setting_text(found.front());
  try {
    const frame::Measure measure(key);
    const std::optional<double> value = measure.read(frame);
    return value ? with_unit(number_text(*value), measure.unit()) : "–";
  } catch (const std::invalid_argument&) {
    return "–";  // a key that this variant lacks
  }
}

}  // namespace

std::vector<Caption> read_captions(const scene::Labelled& captions, const scene::Scene& scene,
                                   const frame::Frame& frame) {
  std::vector<Caption> read;
  for (const auto& [label, keys] : captions) {
    std::string& value = read.emplace_back(Caption{label}).value;
    for (const std::string& key : keys)
      value.append(value.empty() ? "" : ", ").append(value_text(key, scene, frame));
  }
  return read;
}

std::string clock_text(double time, double speed) {
  const std::string reading = fmt::format("{:.3f} s", time);
  return std::abs(speed - 1) < 0.005
             ? reading
             : fmt::format("{:.{}f}×   {}", speed, speed < 0.01 ? 3 : 2, reading);
}

void draw_header(Painter& painter, const Box& band, float em, const std::string& title,
                 const std::string& clock) {
  const float middle = (band.low.y + band.high.y) / 2;
  const auto plate = [&](float left, float width) {
    painter.fill({{left, band.low.y}, {left + width + 1.6F * em, band.high.y}}, plate_color,
                 0.5F * em);
    return glm::vec2(left + 0.8F * em, middle);
  };
  float right = band.high.x;
  if (!clock.empty()) {
    const Type type{em};
    const float width = painter.width_of(clock, type);
    painter.text(plate(right - width - 1.6F * em, width), clock, type);
    right -= width + 2.4F * em;
  }
  if (title.empty()) return;
  const Type type{1.25F * em, glm::vec4(1), Weight::bold};
  const std::string shown = painter.fitted(title, type, right - band.low.x - 1.6F * em);
  painter.text(plate(band.low.x, painter.width_of(shown, type)), shown, type);
}

void draw_legend(Painter& painter, const Box& view, float em, const std::string& label,
                 const glm::vec4& color, const std::vector<Caption>& captions) {
  if (label.empty() && captions.empty()) return;
  const Type heading{1.1F * em, color, Weight::bold};
  const Type name{0.9F * em, muted_color};
  const Type value{0.9F * em};
  const float row = 1.4F * em;
  const float room = view.size().x - 3.2F * em;
  float width = painter.width_of(label, heading);
  for (const Caption& caption : captions) {
    // Room grows in whole ems, so that the plate does not twitch with each digit.
    const float value_width = std::ceil(painter.width_of(caption.value, value) / em + 0.8F) * em;
    width = std::max(width, painter.width_of(caption.label, name) + value_width);
  }
  width = std::min(width, room);

  const glm::vec2 corner = view.low + 0.8F * em;
  const auto rows = static_cast<float>(captions.size() + (label.empty() ? 0 : 1));
  painter.fill({corner, corner + glm::vec2(width + 1.6F * em, rows * row + 0.7F * em)}, plate_color,
               0.5F * em);
  glm::vec2 pen = corner + glm::vec2(0.8F * em, 0.35F * em + row / 2);
  if (!label.empty()) {
    painter.text(pen, painter.fitted(label, heading, room), heading);
    pen.y += row;
  }
  for (const Caption& caption : captions) {
    const std::string shown = painter.fitted(caption.value, value, room);
    const float taken = painter.width_of(shown, value);
    painter.text(pen, painter.fitted(caption.label, name, width - taken - 0.5F * em), name);
    painter.text(pen + glm::vec2(width - taken, 0), shown, value);
    pen.y += row;
  }
}

void draw_projectile_labels(Painter& painter, const Box& view, float em,
                            const render::Camera& camera, const frame::Frame& frame) {
  std::vector<Box> taken;
  for (const frame::Projectile& projectile : frame.projectiles) {
    const frame::ProjectileInfo& info = *projectile.info;
    const std::optional<glm::vec2> pixel = camera.project(projectile.position, view.size());
    if (info.label.empty() || !pixel || *pixel != glm::clamp(*pixel, glm::vec2(0), view.size()))
      continue;
    const Type type{0.75F * em, {glm::mix(info.color, glm::vec3(1), 0.35F), 1}};
    const glm::vec2 size{painter.width_of(info.label, type) + 0.7F * em, 1.15F * em};
    glm::vec2 corner = view.low + *pixel + glm::vec2(0.6F * em, -size.y - 0.2F * em);
    corner.x = std::min(corner.x, view.high.x - size.x);
    const auto crowds = [&](const Box& other) {
      return glm::all(glm::lessThan(corner, other.high)) &&
             glm::all(glm::lessThan(other.low, corner + size));
    };
    const bool upwards = pixel->y > view.size().y / 2;
    for (auto other = std::ranges::find_if(taken, crowds); other != taken.end();
         other = std::ranges::find_if(taken, crowds)) {
      corner.y = upwards ? other->low.y - size.y - 1 : other->high.y + 1;
    }
    painter.fill(taken.emplace_back(Box{corner, corner + size}), plate_color, 0.3F * em);
    painter.text(corner + glm::vec2(0.35F * em, size.y / 2), info.label, type);
    if (taken.size() == most_projectile_labels) return;
  }
}

}  // namespace impactlab::record
